//! A project's artwork. Each costume is read when its size is first needed, and decoded when its pixels are.

mod bitmap;
mod cache;
mod coverage;
pub(crate) mod import;
mod repair;
mod shapes;
mod vector;

use std::sync::{Arc, OnceLock};

use self::cache::RasterCache;
use crate::effects::Effects;
use crate::geometry::single;
use crate::hull;
use crate::mask::Mask;
use crate::texture::Texture;
use crate::tones::ToneMap;

/// The most pixels that one image may have.
const MOST_PIXELS: u64 = 1 << 25;

/// A costume as `project.json` describes it.
pub struct CostumeSource {
    /// `svg`, or the extension of a bitmap format.
    pub format: String,
    /// Reads the file, possibly more than once. `None` if it is missing.
    pub bytes: Box<dyn Fn() -> Option<Arc<[u8]>> + Send + Sync>,
    pub rotation_center: Option<[f64; 2]>,
    pub bitmap_resolution: f64,
}

/// An index into the list that [`Costumes::new`] was given.
#[derive(Copy, Clone, PartialEq, Eq, Debug)]
pub struct CostumeId(pub u32);

/// The costumes of a project, to be shared by all its scenes on any thread. What it caches never shows in an answer.
pub struct Costumes(Vec<Costume>);

impl Costumes {
    /// Reads nothing yet.
    pub fn new(sources: Vec<CostumeSource>) -> Costumes {
        let cache = Arc::new(RasterCache::default());
        Costumes(
            sources.into_iter().map(|source| Costume { source, art: OnceLock::new(), cache: cache.clone() }).collect(),
        )
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn get(&self, id: CostumeId) -> &Costume {
        &self.0[id.0 as usize]
    }
}

/// The power of two by which a vector costume is scaled when it is rasterised.
#[derive(Copy, Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) struct Detail(i8);

impl Detail {
    pub const COARSEST: Detail = Detail(-8);
    pub const LIFE_SIZE: Detail = Detail(0);
    const FINEST: Detail = Detail(11);

    /// The coarsest detail that is at least as fine as `scale`.
    pub fn for_scale(scale: f64) -> Detail {
        // The exponent of the next smaller number, plus one, is the logarithm rounded up.
        let exponent = (scale.abs().to_bits().saturating_sub(1) >> 52) as i32 - 1022;
        Detail(exponent.clamp(Detail::COARSEST.0.into(), Detail::FINEST.0.into()) as i8)
    }

    /// The finest detail for a vector costume: what fits Scratch's 2048 pixels, but at least life size if memory allows.
    fn finest_for([width, height]: [f64; 2]) -> Detail {
        let fits = |detail: &Detail| match detail.scale() {
            scale if scale > 1.0 => width.max(height).ceil() * scale <= 2048.0,
            scale => width * height * scale * scale <= MOST_PIXELS as f64 && width.max(height) * scale <= 65_536.0,
        };
        (Detail::COARSEST.0..=Detail::FINEST.0).rev().map(Detail).find(fits).unwrap_or(Detail::COARSEST)
    }

    fn scale(self) -> f64 {
        f64::from(1 << (self.0 - Detail::COARSEST.0)) / 256.0
    }
}

/// A costume's pixels at one detail.
pub(crate) struct Raster {
    pub texture: Texture,
    pub tones: ToneMap,
}

pub(crate) struct Costume {
    source: CostumeSource,
    art: OnceLock<Art>,
    cache: Arc<RasterCache>,
}

/// What is known about a costume once its file has been looked at.
struct Art {
    /// In stage units, like `center`.
    size: [f64; 2],
    center: [f64; 2],
    kind: Kind,
    finest: Detail,
    /// From the finest detail down. A bitmap has only one.
    renditions: Box<[Rendition]>,
}

#[derive(Copy, Clone)]
enum Kind {
    Vector,
    Bitmap,
    /// The file is missing or unreadable. Scratch shows a question mark, and its size matters to the project.
    BrokenVector,
    BrokenBitmap,
}

#[derive(Default)]
struct Rendition {
    raster: Arc<cache::Slot>,
    mask: OnceLock<Option<Mask>>,
    outline: OnceLock<Arc<[[f64; 2]]>>,
}

impl Costume {
    pub fn is_vector(&self) -> bool {
        matches!(self.art().kind, Kind::Vector | Kind::BrokenVector)
    }

    /// The size, and the rotation centre from the top left corner, in stage units.
    pub fn size_and_center(&self) -> ([f64; 2], [f64; 2]) {
        let art = self.art();
        (art.size, art.center)
    }

    /// Scratch doubles a bitmap of resolution 1, and takes every other for resolution 2.
    fn is_doubled(&self) -> bool {
        self.source.bitmap_resolution == 1.0
    }

    fn art(&self) -> &Art {
        self.art.get_or_init(|| {
            let bytes = (self.source.bytes)();
            if self.source.format.eq_ignore_ascii_case("svg") {
                self.vector_art(bytes.and_then(|bytes| vector::view_box(&bytes)))
            } else {
                self.bitmap_art(bytes.and_then(|bytes| bitmap::dimensions(&bytes)))
            }
        })
    }

    fn vector_art(&self, view_box: Option<[f64; 4]>) -> Art {
        let (kind, [x, y, width, height], center) = match view_box {
            Some(view_box) => (Kind::Vector, view_box, self.source.rotation_center),
            None => (Kind::BrokenVector, vector::BROKEN_VIEW_BOX, None),
        };
        let size = [width, height];
        let [center_x, center_y] = center.unwrap_or(size.map(|side| side / 2.0));
        let center = if size.contains(&0.0) { [0.0; 2] } else { [center_x - x, center_y - y].map(single) };
        let finest = Detail::finest_for(size);
        let renditions = (Detail::COARSEST.0..=finest.0).map(|_| Rendition::default()).collect();
        Art { size, center, kind, finest, renditions }
    }

    fn bitmap_art(&self, dimensions: Option<[u32; 2]>) -> Art {
        let (kind, dimensions, center) = match dimensions {
            Some(dimensions) => (Kind::Bitmap, dimensions, self.source.rotation_center),
            None => (Kind::BrokenBitmap, [vector::BROKEN_SIDE; 2], None),
        };
        let unit = if self.is_doubled() { 1.0 } else { 0.5 };
        let size = dimensions.map(|side| f64::from(side) * unit);
        let center = center.map_or(size.map(|side| side / 2.0), |center| center.map(|value| single(value * unit)));
        Art { size, center, kind, finest: Detail::COARSEST, renditions: Box::new([Rendition::default()]) }
    }

    fn rendition(&self, detail: Detail) -> &Rendition {
        let art = self.art();
        &art.renditions[(art.finest.0 - detail.0).max(0) as usize]
    }

    /// `None` if the costume has no pixels at this detail.
    pub fn raster(&self, detail: Detail) -> Option<Arc<Raster>> {
        self.cache.get_or_make(&self.rendition(detail).raster, || {
            let art = self.art();
            let scale = detail.min(art.finest).scale();
            let texture = match art.kind {
                Kind::Vector => vector::rasterize(&(self.source.bytes)()?, scale)?,
                Kind::Bitmap => bitmap::decode(&(self.source.bytes)()?, self.is_doubled())?,
                Kind::BrokenVector => vector::broken(vector::BROKEN_VIEW_BOX, scale)?,
                Kind::BrokenBitmap => {
                    let side = f64::from(vector::BROKEN_SIDE);
                    vector::broken([0.0, 0.0, side, side], 2.0 * art.size[0] / side)?
                }
            };
            Some(Raster { tones: ToneMap::new(&texture), texture })
        })
    }

    pub fn mask(&self, detail: Detail) -> Option<&Mask> {
        self.rendition(detail).mask.get_or_init(|| Some(Mask::of(&self.raster(detail)?.texture))).as_ref()
    }

    /// The corners of the convex outline, if the costume has any solid pixels.
    pub fn outline(&self, detail: Detail, effects: &Effects) -> Arc<[[f64; 2]]> {
        let trace =
            || self.mask(detail).map(|mask| hull::trace(mask, self.art().size, effects)).unwrap_or_default().into();
        if effects.distorts() { trace() } else { self.rendition(detail).outline.get_or_init(trace).clone() }
    }
}
