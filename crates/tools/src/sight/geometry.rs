//! Sizes and boxes.

use protocol::page::Rect;
use runtime::ports::{Drawing, Encoding};

/// Providers shrink a larger picture without saying so, which would shift every coordinate that a model reads off it.
const MAX_SIDE: f64 = 1_568.0;
const MAX_PIXELS: f64 = 1_150_000.0;

/// The largest scale at which a model can be shown this box.
pub fn fit(rect: Rect) -> f64 {
    (MAX_SIDE / rect.width.max(rect.height)).min((MAX_PIXELS / (rect.width * rect.height)).sqrt())
}

/// Cuts a tall box into slices that each fit at one scale, which is returned too.
pub fn slices(rect: Rect) -> (impl Iterator<Item = Rect>, f64) {
    let scale = (MAX_SIDE / rect.width).min(1.0);
    let height = (MAX_SIDE.min(MAX_PIXELS / (rect.width * scale)) / scale).floor().max(1.0);
    let tops = (0..).map(move |index| f64::from(index) * height).take_while(move |&top| top < rect.height);
    (tops.map(move |top| Rect { y: rect.y + top, height: height.min(rect.height - top), ..rect }), scale)
}

pub fn bounds((width, height): (u32, u32)) -> Rect {
    Rect { x: 0.0, y: 0.0, width: width.into(), height: height.into() }
}

pub fn drawing(from: Rect, size: (u32, u32), encoding: Encoding) -> Drawing {
    Drawing { from, to: bounds(size), size, marks: Vec::new(), encoding }
}

pub fn shift(rect: Rect, dx: f64, dy: f64) -> Rect {
    Rect { x: rect.x + dx, y: rect.y + dy, ..rect }
}

pub fn magnify(rect: Rect, by: f64) -> Rect {
    Rect { x: rect.x * by, y: rect.y * by, width: rect.width * by, height: rect.height * by }
}

/// None where they share less than a pixel.
pub fn overlap(a: Rect, b: Rect) -> Option<Rect> {
    Some(ax::sight::intersection(a, b)).filter(|shared| shared.width >= 1.0 && shared.height >= 1.0)
}

#[cfg(test)]
mod tests {
    use super::{super::scaled, *};

    #[test]
    fn any_viewport_fits_a_model() {
        assert!(fit(bounds((1280, 720))) > 1.0);
        for size in [(1728, 1117), (3840, 2160), (400, 9000)] {
            let (width, height) = scaled(bounds(size), fit(bounds(size)));
            assert!(width.max(height) <= 1_568 && width * height <= 1_152_000, "{size:?}");
        }
    }

    #[test]
    fn slices_cover_a_page_without_gaps() {
        let (slices, scale) = slices(bounds((1000, 2500)));
        let spans: Vec<_> = slices.map(|slice| (slice.y, slice.height)).collect();
        assert_eq!((spans, scale), (vec![(0.0, 1150.0), (1150.0, 1150.0), (2300.0, 200.0)], 1.0));
    }
}
