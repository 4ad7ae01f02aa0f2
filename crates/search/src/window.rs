//! The stretch of a text in which the most of a query comes together.

use std::ops::Range;

/// A query's term, found in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sighting {
    pub at: usize,
    pub term: usize,
}

/// Of the runs of `sightings` that span less than `width`, the one whose distinct terms weigh the most, with
/// that weight. Of equals, the tightest, and then the first. `sightings` is in order.
pub(crate) fn densest(sightings: &[Sighting], weights: &[f32], width: usize) -> (Range<usize>, f32) {
    // Whole numbers, so that a sum does not depend on the order in which terms came and went.
    const SCALE: f32 = 1024.0;
    let weight_of = |sighting: &Sighting| (weights[sighting.term] * SCALE) as u64;
    let mut counts = vec![0u32; weights.len()];
    let (mut first, mut weight) = (0, 0);
    let (mut best, mut best_weight, mut best_span) = (0..0, 0, usize::MAX);
    for (last, new) in sightings.iter().enumerate() {
        counts[new.term] += 1;
        if counts[new.term] == 1 {
            weight += weight_of(new);
        }
        while let old = &sightings[first]
            && first < last
            && (new.at - old.at >= width || counts[old.term] > 1)
        {
            counts[old.term] -= 1;
            if counts[old.term] == 0 {
                weight -= weight_of(old);
            }
            first += 1;
        }
        let span = new.at - sightings[first].at;
        if weight > best_weight || (weight == best_weight && span < best_span) {
            (best, best_weight, best_span) = (first..last + 1, weight, span);
        }
    }
    (best, best_weight as f32 / SCALE)
}
