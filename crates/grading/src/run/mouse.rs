//! Moving and clicking.

use greenflag_playtest::Mouse;
use greenflag_sb3::tree::Block;

use super::{Run, Stop};
use crate::names::{copies_of, quoted};
use crate::spec::Spot;

/// How far apart the points are that are tried on a sprite.
const GRID: usize = 3;

impl Run<'_> {
    /// Plays a frame at the spot for each state of the button.
    pub(super) fn point(&mut self, spot: &Spot, buttons: &[Option<bool>]) -> Result<(), Stop> {
        let (x, y) = match spot {
            &Spot::Point(x, y) => (x, y),
            Spot::Sprite(name) => self.point_on(name)?,
        };
        self.listen_afresh();
        buttons.iter().try_for_each(|&down| {
            self.set_mouse(Mouse { x: Some(x), y: Some(y), down });
            self.play_frame()
        })
    }

    /// A point on the sprite, or on its oldest clone that shows. Costumes are often hollow or off centre.
    fn point_on(&self, name: &str) -> Result<(f64, f64), String> {
        let target = self.alternatives.target(self.project, &[name])?;
        if target.is_stage() {
            return Err("to click the stage, give a point that no sprite covers, such as [200, 150]".to_owned());
        }
        let hidden = || format!("the sprite {} does not show on the stage", quoted(target.name()));
        let shown = copies_of(&self.player.vm, target).find(|view| view.visible()).ok_or_else(hidden)?;
        let menu = Block::menu("sensing_touchingobjectmenu", "TOUCHINGOBJECTMENU", "_mouse_");
        let touching = Block::new("sensing_touchingobject").with_input("TOUCHINGOBJECTMENU", menu);
        let mut trial = self.player.vm.clone();
        trial.set_interrupt(None);
        let touching = trial.prepare(shown.id(), &[touching])?;
        let mut is_on_it = |&(x, y): &(f64, f64)| {
            trial.set_mouse(x, y, false);
            x.abs() < 240.0 && y.abs() < 180.0 && trial.report(&touching, shown.id()) == Ok(true.into())
        };
        let centre = (shown.x().round(), shown.y().round());
        if is_on_it(&centre) {
            return Ok(centre);
        }
        let row = |y: i32| (-237..240).step_by(GRID).map(move |x| (f64::from(x), f64::from(y)));
        let points: Vec<_> = (-177..180).step_by(GRID).flat_map(row).filter(is_on_it).collect();
        points.get(points.len() / 2).copied().ok_or_else(hidden)
    }
}
