use std::{cell::RefCell, rc::Rc};

use async_trait::async_trait;
use protocol::{Result, TabId, bail, page::Rect};

use crate::ports::{Camera, Drawing, Encoding, Picture};

/// The size of every viewport, and of every decoded image.
const SIZE: (u32, u32) = (800, 600);

/// Takes white pictures, and notes what is drawn from them.
#[derive(Default)]
pub struct FakeCamera {
    pub drawings: Rc<RefCell<Vec<Drawing>>>,
}

struct White {
    size: (u32, u32),
    drawings: Rc<RefCell<Vec<Drawing>>>,
}

#[async_trait(?Send)]
impl Camera for FakeCamera {
    async fn capture(&self, _: TabId, area: Option<Rect>) -> Result<Box<dyn Picture>> {
        let size = area.map_or(SIZE, |area| (area.width as u32, area.height as u32));
        Ok(Box::new(White { size, drawings: self.drawings.clone() }))
    }

    async fn decode(&self, bytes: &[u8]) -> Result<Box<dyn Picture>> {
        if bytes.is_empty() {
            bail!(InvalidArgument, "That is no image.");
        }
        Ok(Box::new(White { size: SIZE, drawings: self.drawings.clone() }))
    }
}

#[async_trait(?Send)]
impl Picture for White {
    fn size(&self) -> (u32, u32) {
        self.size
    }

    async fn draw(&self, drawing: &Drawing) -> Result<Vec<u8>> {
        self.drawings.borrow_mut().push(drawing.clone());
        Ok(match drawing.encoding {
            Encoding::Rgba => vec![u8::MAX; (4 * drawing.size.0 * drawing.size.1) as usize],
            encoding => format!("{encoding:?}").into_bytes(),
        })
    }
}
