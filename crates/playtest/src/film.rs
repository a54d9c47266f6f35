//! Pictures of a run as it goes: an animated GIF for people, and a contact sheet for a model.

use greenflag_render::Image;
use greenflag_vm::Vm;

use crate::gif::{Gif, GifError};

const PICTURES_PER_SECOND: f64 = 15.0;
/// The last picture stays this long before the GIF starts over.
const FINAL_PAUSE: f64 = 0.5;

/// Makes a GIF of the frames that it is shown.
#[derive(Default)]
pub struct Film {
    /// With the number of its first frame.
    gif: Option<(Gif, u64)>,
}

impl Film {
    /// To be called after each frame.
    pub fn watch(&mut self, vm: &mut Vm) -> Result<(), GifError> {
        let stride = (vm.frame_rate() / PICTURES_PER_SECOND).round().max(1.0) as u64;
        match &mut self.gif {
            None => self.gif = Some((Gif::new(vm.screenshot_with_monitors())?, vm.frame())),
            Some((gif, first)) if (vm.frame() - *first).is_multiple_of(stride) => {
                gif.add(vm.screenshot_with_monitors(), (vm.frame() - *first) as f64 / vm.frame_rate())?;
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// The file, which ends on the stage as it is now.
    pub fn finish(self, vm: &mut Vm) -> Result<Vec<u8>, GifError> {
        let Some((mut gif, first)) = self.gif else {
            return Gif::new(vm.screenshot_with_monitors())?.finish(FINAL_PAUSE);
        };
        let end = (vm.frame() + 1 - first) as f64 / vm.frame_rate();
        gif.add(vm.screenshot_with_monitors(), end)?;
        gif.finish(end + FINAL_PAUSE)
    }
}

/// Collects evenly spaced frames of a run into one labelled picture.
pub struct ContactSheet {
    /// The frames still wanted, the last first.
    due: Vec<u64>,
    tiles: Vec<(u64, Image)>,
}

impl ContactSheet {
    /// For the next `frames` frames. The first and the last are among those shown.
    pub fn new(vm: &Vm, frames: u64, tiles: usize) -> Self {
        let gaps = tiles.saturating_sub(1) as u128;
        let before_last = (0..gaps).map(|tile| (u128::from(frames.saturating_sub(1)) * tile / gaps) as u64);
        let mut due: Vec<u64> = before_last.rev().map(|offset| (vm.frame() + 1).saturating_add(offset)).collect();
        due.dedup();
        Self { due, tiles: Vec::new() }
    }

    /// To be called after each frame.
    pub fn watch(&mut self, vm: &mut Vm) {
        if self.due.pop_if(|due| *due <= vm.frame()).is_some() {
            self.tiles.push((vm.frame(), vm.screenshot_with_monitors()));
        }
    }

    /// The sheet, which ends on the stage as it is now, and the numbers of its frames.
    pub fn finish(mut self, vm: &mut Vm) -> (Image, Vec<u64>) {
        self.tiles.pop_if(|(frame, _)| *frame == vm.frame());
        self.tiles.push((vm.frame(), vm.screenshot_with_monitors()));
        let label = |frame: u64| format!("frame {frame}   {:.1} s", frame as f64 / vm.frame_rate());
        let tiles: Vec<_> = self.tiles.iter().map(|(frame, image)| (image, label(*frame))).collect();
        (Image::contact_sheet(&tiles), self.tiles.iter().map(|&(frame, _)| frame).collect())
    }
}
