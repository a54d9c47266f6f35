//! Downloads 100 assets from the stand-in at 50 ms a request, as one project and then one asset at a time.

use std::time::{Duration, Instant};

use greenflag_site::{Id, Result, Site, Stored};
use greenflag_stand_in::StandIn;

const ASSETS: usize = 100;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let stand_in = StandIn::start();
    let site = Site::new(Some(stand_in.origin().into()));
    let stored = async |id| -> Result<Stored> { site.stored(&site.project(Id(id), None).await?).await };
    let [whole, single] = [ASSETS, 1].map(|assets| stand_in.state().add_slide_show("gobo", assets));
    let single = stored(single).await?;
    stand_in.state().latency = Duration::from_millis(50);

    let start = Instant::now();
    assert_eq!(site.download(&stored(whole).await?, None).await?.project.asset_count(), ASSETS);
    let together = start.elapsed();

    let start = Instant::now();
    for _ in 0..ASSETS {
        site.download(&single, None).await?;
    }
    let in_turn = start.elapsed();
    println!(
        "the whole project {together:.2?}, its assets one at a time {in_turn:.2?}: {:.1}x",
        in_turn.div_duration_f64(together)
    );
    Ok(())
}
