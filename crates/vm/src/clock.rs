//! The virtual clock. It stands still within a frame.

use crate::number::to_int32;

const DAY: f64 = 86_400_000.0;
/// Every run starts at 2024-03-15 10:20:30 UTC, which is this long after the start of 2000.
const START: f64 = 763_813_230_000.0;

#[derive(Clone)]
pub(crate) struct Clock {
    pub frame: u64,
    /// Whole milliseconds since the run began.
    pub now: f64,
    /// The time as the timer knows it, which catches up only after the edge-triggered hats have been tested.
    timer_now: f64,
    timer_start: f64,
    frame_rate: f64,
}

impl Clock {
    pub fn new(frame_rate: f64) -> Clock {
        Clock { frame: 0, now: 0.0, timer_now: 0.0, timer_start: 0.0, frame_rate }
    }

    pub fn advance(&mut self) {
        self.frame += 1;
        self.now = (self.frame as f64 * 1000.0 / self.frame_rate) as i64 as f64;
    }

    pub fn update_timer(&mut self) {
        self.timer_now = self.now;
    }

    pub fn reset_timer(&mut self) {
        self.timer_start = self.timer_now;
    }

    /// In seconds.
    pub fn timer(&self) -> f64 {
        (self.timer_now - self.timer_start) / 1000.0
    }

    /// When a browser would fire a timeout that is set now.
    pub fn timeout(&self, milliseconds: f64) -> f64 {
        self.now + f64::from(to_int32(milliseconds).max(0))
    }

    pub fn days_since_2000(&self) -> f64 {
        (START + self.now) / DAY
    }

    /// Year, month, date, day of the week (Sunday is 1), hour, minute and second, in UTC.
    pub fn date(&self) -> [u64; 7] {
        let seconds = ((START + self.now) / 1000.0) as u64;
        let (mut year, mut month, mut day) = (2000u64, 1, seconds / 86_400);
        loop {
            let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
            let length = match month {
                2 => 28 + u64::from(is_leap),
                4 | 6 | 9 | 11 => 30,
                _ => 31,
            };
            if day < length {
                break;
            }
            (year, month, day) = (year + month / 12, month % 12 + 1, day - length);
        }
        // 2000 began on a Saturday.
        [year, month, day + 1, (seconds / 86_400 + 6) % 7 + 1, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60]
    }
}

#[test]
fn a_run_starts_on_a_friday_in_march() {
    let mut clock = Clock::new(30.0);
    assert_eq!(clock.date(), [2024, 3, 15, 6, 10, 20, 30]);
    let times = [(); 4].map(|()| {
        clock.advance();
        clock.now
    });
    assert_eq!(times, [33.0, 66.0, 100.0, 133.0]);
}
