//! Gaps between groups of nets that no design rule asks for, but that routing keeps all the same.

use copperwave_board::{NetId, Nm};

/// A group of nets that keeps its distance from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DomainId(pub u8);

impl DomainId {
    /// Most of the board. Its nets keep no extra gap from each other.
    pub const MAIN: Self = Self(0);
}

/// Two sets of nets in one domain, other than the main one, with a gap of their own: live and neutral.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opposed {
    pub sides: [Vec<NetId>; 2],
    pub gap: Nm,
}

impl Opposed {
    pub fn side_of(&self, net: Option<NetId>) -> Option<usize> {
        self.sides.iter().position(|side| net.is_some_and(|net| side.contains(&net)))
    }

    pub fn parts(&self, one: Option<NetId>, other: Option<NetId>) -> bool {
        self.side_of(one).is_some_and(|side| self.side_of(other) == Some(1 - side))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Separations {
    /// By net; `None` for one that is live in no domain, like an unused pin.
    domains: Vec<Option<DomainId>>,
    /// By two domains. Invariant: it is symmetric, and zero within the main domain.
    gaps: Vec<Vec<Nm>>,
    opposed: Vec<Opposed>,
}

impl Separations {
    /// `gap` is asked once for each two domains, the lower first, and once for two nets of each but the main one.
    pub fn new(domains: Vec<Option<DomainId>>, opposed: Vec<Opposed>, gap: impl Fn(DomainId, DomainId) -> Nm) -> Self {
        let last = domains.iter().flatten().max().map_or(0, |domain| domain.0);
        let between = |one: u8, other: u8| match (DomainId(one.min(other)), DomainId(one.max(other))) {
            (_, DomainId::MAIN) => Nm::ZERO,
            (lower, higher) => gap(lower, higher),
        };
        Self {
            domains,
            opposed,
            gaps: (0..=last).map(|one| (0..=last).map(|other| between(one, other)).collect()).collect(),
        }
    }

    #[inline]
    pub fn domain(&self, net: Option<NetId>) -> Option<DomainId> {
        self.domains[net?.index()]
    }

    /// Between the copper of two different nets.
    #[inline]
    pub fn gap(&self, one: Option<NetId>, other: Option<NetId>) -> Nm {
        let domains = self.domain(one).zip(self.domain(other));
        let gap = domains.map_or(Nm::ZERO, |(one, other)| self.gaps[usize::from(one.0)][usize::from(other.0)]);
        self.opposed.iter().filter(|it| it.parts(one, other)).map(|it| it.gap).fold(gap, Nm::max)
    }

    /// No gap between two nets exceeds the larger of their reaches. The main domain's is zero, to keep its queries small.
    #[inline]
    pub fn reach(&self, net: Option<NetId>) -> Nm {
        let apart = self.domain(net).filter(|&domain| domain != DomainId::MAIN);
        let reach = apart.and_then(|domain| self.gaps[usize::from(domain.0)].iter().copied().max()).unwrap_or_default();
        self.opposed.iter().filter(|it| it.side_of(net).is_some()).map(|it| it.gap).fold(reach, Nm::max)
    }
}
