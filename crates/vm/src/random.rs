//! The seeded random source: mulberry32.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Random(u32);

impl Random {
    pub fn new(seed: u32) -> Random {
        Random(seed)
    }

    /// From 0 up to, but not including, 1.
    #[inline]
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x6D2B_79F5);
        let mut mixed = (self.0 ^ self.0 >> 15).wrapping_mul(self.0 | 1);
        mixed ^= mixed.wrapping_add((mixed ^ mixed >> 7).wrapping_mul(mixed | 61));
        f64::from(mixed ^ mixed >> 14) / 4_294_967_296.0
    }
}

#[test]
fn seed_one_starts_as_the_recordings_do() {
    let mut random = Random::new(1);
    assert_eq!(format!("{:.8} {:.8}", random.next(), random.next()), "0.62707394 0.00273572");
}
