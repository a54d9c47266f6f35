//! For each project given, times a snapshot and a restore against the 30 frames that follow frame 100.

use std::hint::black_box;
use std::time::Instant;

use greenflag_playtest::{Engine, Player, Scenario};
use greenflag_sb3::Project;

/// The fastest of several tries, in microseconds.
fn fastest(mut measure: impl FnMut() -> Instant) -> f64 {
    (0..7).map(|_| measure().elapsed().as_secs_f64() * 1e6).fold(f64::INFINITY, f64::min)
}

fn play(player: &mut Player, frames: u32) {
    (0..frames).for_each(|_| _ = player.step());
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("snapshot+restore us\t30 frames us\tthreads\tproject");
    for path in std::env::args().skip(1) {
        let mut player = Player::new(&Project::open(path.as_ref())?, Engine::default());
        player.start(&Scenario::default())?;
        play(&mut player, 100);
        let mut snapshot = player.clone();
        let copying = fastest(|| {
            let start = Instant::now();
            snapshot = black_box(player.clone());
            player = black_box(snapshot.clone());
            start
        });
        let running = fastest(|| {
            player = snapshot.clone();
            let start = Instant::now();
            play(&mut player, 30);
            start
        });
        println!("{copying:.1}\t{running:.1}\t{}\t{path}", player.vm.thread_count());
    }
    Ok(())
}
