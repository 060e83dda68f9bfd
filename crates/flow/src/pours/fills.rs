//! The fills to write, kept up to date through the last changes to the copper.

use copperwave_board::Fill;
use copperwave_core::state::Router;
use copperwave_layout::Connectivity;
use copperwave_pour::{Filler, feed_thermals};

pub struct Fills<'a> {
    /// Without the islands that their zones remove.
    pub pieces: Vec<Fill>,
    /// The time ran out before all zones had theirs.
    pub are_partial: bool,
    filler: Filler<'a>,
}

impl<'a> Fills<'a> {
    /// `pieces` are the filler's last.
    pub(super) fn new(router: &mut Router, filler: Filler<'a>, pieces: Vec<Fill>) -> Self {
        feed(router, &pieces);
        Self { pieces, are_partial: filler.gave_up(), filler }
    }

    pub fn renew(&mut self, router: &mut Router) {
        let pieces = self.filler.fill(router.layout());
        self.adopt(router, pieces);
    }

    /// The pieces, with the islands that KiCad would keep if it found them to touch their nets.
    pub fn with_grazing_islands(&mut self, router: &Router) -> Vec<Fill> {
        let all = self.filler.fill_with_islands(router.layout());
        let connectivity = Connectivity::with_grazes(router.layout(), &all, |_| true);
        connectivity.fills_with_pads().map(|index| all[index].clone()).collect()
    }

    /// Makes a change and fills again, unless it returns false or more is open afterwards. Returns whether it stands.
    pub fn change(&mut self, router: &mut Router, change: impl FnOnce(&mut Router) -> bool) -> bool {
        self.change_if(router, change, |_, _| true)
    }

    /// The same where the new fills must also pass a test.
    pub fn change_if(
        &mut self,
        router: &mut Router,
        change: impl FnOnce(&mut Router) -> bool,
        is_good: impl FnOnce(&Router, &[Fill]) -> bool,
    ) -> bool {
        let open_before = open_count(router, &self.pieces);
        router.transaction(|router| {
            let pieces = change(router).then(|| self.filler.fill(router.layout()));
            let whole = pieces.filter(|pieces| !self.filler.gave_up() && open_count(router, pieces) <= open_before);
            whole.filter(|pieces| is_good(router, pieces)).map(|pieces| self.adopt(router, pieces)).is_some()
        })
    }

    fn adopt(&mut self, router: &mut Router, pieces: Vec<Fill>) {
        feed(router, &pieces);
        (self.pieces, self.are_partial) = (pieces, self.filler.gave_up());
    }
}

/// Gives starved thermals tracks, which keep clear of other nets' fills. Returns whether any got one.
pub fn feed(router: &mut Router, fills: &[Fill]) -> bool {
    let mut any = false;
    router.adopt_fittings(|layout, plan| {
        let added = feed_thermals(layout, fills, |net, layer| plan.net(net).layers.contains(layer));
        any = !added.is_empty();
        added
    });
    any
}

fn open_count(router: &Router, fills: &[Fill]) -> usize {
    let connectivity = Connectivity::surviving_refill(router.layout(), fills, |_| true);
    router.board().net_ids().map(|net| connectivity.open_count(net)).sum()
}
