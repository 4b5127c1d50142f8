//! A form that carries a file.

use std::collections::HashMap;

use axum::body::Bytes;
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Request};
use axum::response::Response;
use headroom_store::error::Error;

use super::FormPage;
use crate::http::Server;

pub struct Upload(pub FormPage, pub Fields);

#[derive(Default)]
pub struct Fields(HashMap<String, Bytes>);

impl Fields {
    pub fn bytes(&self, name: &str) -> &[u8] {
        self.0.get(name).map_or(&[], |bytes| bytes)
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(self.bytes(name)).replace('\0', "")
    }

    async fn read(request: Request) -> headroom_store::error::Result<Self> {
        let mut form = Multipart::from_request(request, &()).await.map_err(|why| Error::Invalid(why.body_text()))?;
        let (mut fields, broken) = (Self::default(), |why: MultipartError| Error::Invalid(why.body_text()));
        while let Some(field) = form.next_field().await.map_err(broken)? {
            fields.0.insert(field.name().unwrap_or_default().into(), field.bytes().await.map_err(broken)?);
        }
        Ok(fields)
    }
}

impl FromRequest<Server> for Upload {
    type Rejection = Response;

    async fn from_request(request: Request, server: &Server) -> Result<Self, Response> {
        let (parts, body) = request.into_parts();
        let fields = Fields::read(Request::from_parts(parts.clone(), body)).await;
        let page = FormPage { server: server.clone(), parts };
        match fields {
            Ok(fields) => Ok(Self(page, fields)),
            Err(error) => Err(page.answer(Err(error)).await),
        }
    }
}
