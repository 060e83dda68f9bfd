//! A net's prices for a block of cells at a time. A test holds them to those for single cells.

use copperwave_grid::{BLOCK, CellColumn, Columns};
use wide::u16x8;

use super::NetField;
use crate::params::cost::{CROSSING, HISTORY_PER_SURCHARGE, OVERLAP_CAP, VIA_OVERLAP_STEPS, VIA_TOLL_STEPS};
use crate::params::negotiate::DEAREST_OVERLAP;
use crate::params::patient;
use crate::wave::{BLOCKED, BlockField};

const _: () = assert!(HISTORY_PER_SURCHARGE.is_power_of_two());
// What the scaled factors of a product leave room for.
const _: () = assert!(DEAREST_OVERLAP < 512.0 && OVERLAP_CAP < 8192 && CROSSING < 128 && patient::CROSSING < 128);

fn lanes(price: u32) -> u16x8 {
    u16x8::splat(price.try_into().unwrap_or(u16::MAX))
}

impl NetField<'_> {
    /// As [`Self::overlap_price`], times eight. Each factor is scaled up as far as it fits, as only the high half of a
    /// product is kept.
    #[inline(always)]
    fn overlap_prices(&self, history: u16x8) -> u16x8 {
        let (price, cap) = (self.overlap.price.min(511), self.overlap.cap.min(8191));
        let raised = (history.min(u16x8::splat(2047)) << 5u32).mul_keep_high(lanes(price << 7));
        raised.saturating_add(lanes(price)).min(lanes(cap)) << 3u32
    }

    #[inline(always)]
    fn prices(&self, cells: CellColumn, overlap: u16x8) -> u16x8 {
        let [deep, graze] = [self.overlap.deep, self.overlap.graze].map(|weight| lanes(weight << 9));
        let forbidden = lanes(if self.overlap.price > OVERLAP_CAP { BLOCKED } else { 0 });
        let claimed = overlap.mul_keep_high(cells.is_deep_in_claim(self.claimant).select(deep, graze)) | forbidden;
        (cells.is_claimed_against(self.claimant) & claimed) | !cells.admits(self.claimant)
    }
}

impl BlockField for NetField<'_> {
    #[inline(always)]
    fn enter_block(&self, first: usize, mut offer: impl FnMut(&Columns<u16x8>, &Columns<u16x8>)) {
        let [tolls, history] = self.costs.block(first, &self.tolls);
        let overlap = history.map(|history| self.overlap_prices(history));
        let necks = self.necks.iter().map(|&(cells, _, surcharge)| (cells, surcharge));
        let astray = self.corridor.surcharge(first);
        for (cells, surcharge) in [(self.full, 0)].into_iter().chain(necks) {
            let (cells, mut hindrances) = (cells.block(first), u16x8::ZERO);
            let (mut prices, mut bars) = ([u16x8::ZERO; BLOCK], [u16x8::ZERO; BLOCK]);
            for column in 0..BLOCK {
                let (own, worn) =
                    (self.prices(cells[column], overlap[column]), history[column] >> HISTORY_PER_SURCHARGE.ilog2());
                bars[column] = cells[column].bars();
                hindrances |= own | bars[column];
                prices[column] =
                    own.saturating_add(lanes(surcharge + astray)).saturating_add(worn).saturating_add(tolls[column]);
            }
            offer(&prices, &bars);
            // Surcharges rise from each width to the next.
            if hindrances == u16x8::ZERO {
                break;
            }
        }
    }

    #[inline(always)]
    fn via_block(&self, first: usize) -> Columns<u16x8> {
        let [tolls, history] = self.costs.block(self.via_layer + first, &self.tolls);
        let times = |prices: u16x8, factor: u32| prices.min(lanes(u32::from(u16::MAX) / factor)) * lanes(factor);
        let mut cheapest = [u16x8::MAX; BLOCK];
        for sites in [&self.vias].into_iter().chain(&self.spare_vias) {
            for (column, cells) in sites.cells.block(first).into_iter().enumerate() {
                let contact = cells.bars() & u16x8::splat(3);
                let of_contact =
                    (0..).zip(sites.prices).map(|(kind, price)| contact.simd_eq(u16x8::splat(kind)) & lanes(price));
                let overlap = times(self.prices(cells, self.overlap_prices(history[column])), VIA_OVERLAP_STEPS);
                cheapest[column] = cheapest[column].min(of_contact.fold(overlap, u16x8::saturating_add));
            }
        }
        std::array::from_fn(|column| {
            let worn = history[column] >> HISTORY_PER_SURCHARGE.ilog2();
            cheapest[column].saturating_add(times(worn.saturating_add(tolls[column]), VIA_TOLL_STEPS))
        })
    }
}

#[cfg(test)]
mod tests {
    use copperwave_board::{LayerId, Nm};
    use copperwave_grid::Node;

    use super::*;
    use crate::cost::Prices;
    use crate::net::{Neck, Relaxations};
    use crate::wave::Field;
    use crate::workbench::{BACK, WIDTH, board, lay, line, net, pads, router_with, via, wall};

    #[test]
    fn a_block_costs_what_its_cells_do() {
        let items = [pads("A", &[(4.0, 10.0), (16.0, 10.3)]), pads("B", &[(10.0, 4.0), (9.0, 16.0)])];
        let board = board(&[items.concat(), wall((6.0, 6.0), (7.3, 8.1))]);
        let [own, other] = ["A", "B"].map(|name| net(&board, name));
        let necks = vec![Neck { width: Nm::from_um(100), surcharge: 30 }];
        let router = &mut router_with(&board, None, |plan| plan.net_mut(own).necks = necks);
        lay(router, own, line(own, LayerId(0), WIDTH, &[(4.0, 10.0), (16.0, 10.3)]));
        lay(
            router,
            other,
            [line(other, BACK, WIDTH, &[(10.0, 4.0), (9.0, 12.0)]), vec![via(&board, other, (9.0, 10.4))]].concat(),
        );
        let size = router.grid().lattice.size();
        let nodes = |layer| (0..size.sites()).map(move |site| Node { layer, ..size.node(site) });
        for (layer, history) in [(BACK, 7), (LayerId(0), 90), (router.grid().lattice.via_layer(), 30)] {
            router.add_history(&Vec::from_iter(nodes(layer).filter(|node| node.row % 3 == 0)), history);
        }
        let relaxations = Relaxations { neck_down: true, ..Relaxations::NONE };
        router.grant(own, relaxations);
        let view = router.view(&[own]);

        for overlap in [None, Some(25), Some(300)] {
            let prices = Prices { overlap, ..Prices::FIRST };
            let field = NetField::new(view.grid(), view.layout(), view.plan().net(own), relaxations, &prices).unwrap();
            // A via's price for overlapping saturates a little sooner than the rest.
            let rounded = |price: u32| price.min(65_000);
            for node in [LayerId(0), BACK].into_iter().flat_map(nodes) {
                let (column, row) = (usize::from(node.column) % BLOCK, usize::from(node.row) % BLOCK);
                let first = Node { column: node.column - column as u16, row: node.row - row as u16, ..node };
                let lane = |block: &Columns<u16x8>| u32::from(block[column].as_array()[row]);
                let mut by_heading = [BLOCKED; 8];
                field.enter_block(size.index(first), |prices, bars| {
                    let open = (0..8).filter(|heading| lane(bars) >> heading & 1 == 0);
                    open.for_each(|heading| by_heading[heading] = by_heading[heading].min(lane(prices)));
                });
                let single = std::array::from_fn(|heading| rounded(field.enter(size.index(node), heading)));
                assert_eq!(by_heading.map(rounded), single, "{node:?}");
                assert_eq!(rounded(lane(&field.via_block(size.site(first)))), rounded(field.via(size.site(node))));
            }
        }
    }
}
