//! Random block programs must run alike in both tiers, and alike again after a snapshot or an interruption.
//!
//! `GREENFLAG_PROGRAMS=100000` runs more of them, and `GREENFLAG_FIRST_SEED` starts elsewhere.

mod generate;

use std::fmt::Write;
use std::sync::Arc;

use greenflag_vm::{Options, Program, Vm};

const FRAMES: u64 = 12;
/// A program that needs more work is compared as far as it got.
const MOST_WORK: u64 = 150_000;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

/// All that can be seen of a VM. Numbers are shown so that -0 differs from 0.
fn describe(vm: &mut Vm) -> String {
    let mut text =
        format!("frame {} work {} threads {} {:?}\n", vm.frame(), vm.work(), vm.thread_count(), vm.take_events());
    // It decides when text is collected, which counts as work.
    writeln!(text, "{} bytes", vm.bytes_in_use()).unwrap();
    for target in vm.targets_by_layer() {
        let (x, y, direction) = (target.x(), target.y(), target.direction());
        writeln!(text, "{} at {x:?} {y:?} {direction:?} {:?}", target.name(), target.bubble()).unwrap();
        for (name, value) in target.variables() {
            writeln!(text, "  {name} = {:?}", value.to_scalar()).unwrap();
        }
        for (name, list) in target.lists() {
            writeln!(text, "  {name} = {:?}", list.iter().map(|item| item.to_scalar()).collect::<Vec<_>>()).unwrap();
        }
    }
    text
}

fn start(program: &Arc<Program>, patience: Option<u32>) -> Vm {
    let mut vm = Vm::new(Arc::clone(program));
    if let Some(patience) = patience {
        vm.set_compiler(greenflag_jit::compiler_with_patience(patience));
    }
    vm.set_passes_per_frame(20);
    vm.set_memory_limit(1 << 22);
    vm.set_interrupt(Some(Arc::new(|work| work > MOST_WORK)));
    vm.green_flag();
    vm
}

/// Returns the work done, and how much of it was in machine code.
fn compare_tiers(seed: u64) -> (u64, u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let program = Program::new(&generate::project(&mut random), Options::default());
    // The compiled run goes first: what the interpreter learns of the program would spare it every surprise.
    let mut compiled = start(&program, Some([0, 1, 10][random.usize(..3)]));
    let restore_at = random.u64(..FRAMES);
    let mut frames = Vec::new();
    for frame in 0..FRAMES {
        if frame == restore_at {
            let snapshot = compiled.clone();
            compiled.step();
            compiled = snapshot;
        }
        let is_finished = compiled.step();
        frames.push(describe(&mut compiled));
        if !is_finished {
            break;
        }
    }

    let mut interpreted = start(&program, None);
    // Paused at every chance, and each time resumed as a copy.
    interpreted.set_interrupt(Some(Arc::new(|_| true)));
    for compiled_frame in frames {
        while !interpreted.step() && interpreted.work() <= MOST_WORK {
            interpreted = interpreted.clone();
        }
        let interpreted_frame = describe(&mut interpreted);
        let difference = compiled_frame.lines().zip(interpreted_frame.lines()).find(|(a, b)| a != b);
        assert!(compiled_frame == interpreted_frame, "seed {seed}: compiled, then interpreted: {difference:#?}");
    }
    assert_eq!(interpreted.native_work(), 0);
    (compiled.work(), compiled.native_work())
}

#[test]
fn threads_that_yield_at_a_call_count_the_same_memory() {
    compare_tiers(30_071);
}

#[test]
fn both_tiers_agree() {
    let (first, count) = (setting("GREENFLAG_FIRST_SEED", 0), setting("GREENFLAG_PROGRAMS", 200));
    let (mut work, mut native_work, mut ran_natively) = (0, 0, 0);
    for seed in first..first + count {
        let (all, native) = compare_tiers(seed);
        (work, native_work, ran_natively) = (work + all, native_work + native, ran_natively + u64::from(native > 0));
    }
    println!(
        "{ran_natively} of {count} programs looped or called in machine code: {native_work} of {work} units of work"
    );
    assert!(ran_natively * 2 >= count, "too little ran as machine code for the comparison to mean much");
}
