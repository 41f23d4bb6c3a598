use std::{cell::RefCell, rc::Rc};

use async_trait::async_trait;
use futures::{StreamExt, stream};
use protocol::{Result, error};

use crate::ports::{Http, HttpRequest, HttpResponse};

type Server = Rc<dyn Fn(&HttpRequest) -> Result<HttpResponse>>;

#[derive(Default)]
pub struct FakeHttp {
    pub requests: RefCell<Vec<HttpRequest>>,
    server: RefCell<Option<Server>>,
}

impl FakeHttp {
    pub fn serve(&self, server: impl Fn(&HttpRequest) -> Result<HttpResponse> + 'static) {
        self.server.replace(Some(Rc::new(server)));
    }
}

pub fn response(request: &HttpRequest, status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> HttpResponse {
    HttpResponse {
        status,
        url: request.url.clone(),
        headers: vec![("content-type".into(), content_type.into())],
        body: stream::iter([Ok(body.into())]).boxed_local(),
    }
}

#[async_trait(?Send)]
impl Http for FakeHttp {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse> {
        self.requests.borrow_mut().push(request.clone());
        let server = self.server.borrow().clone();
        server.ok_or_else(|| error!(Network, "Nothing answers at {}.", request.url))?(&request)
    }
}
