//! Values as bytes, for another process that runs the same version.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn pack<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    postcard::to_stdvec(&(VERSION, value)).map_err(damaged)
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (version, rest): (&str, _) = postcard::take_from_bytes(bytes).map_err(damaged)?;
    if version != VERSION {
        return Err(Error::Input(format!(
            "this is oddgraph {VERSION}; {version} made that object"
        )));
    }
    postcard::from_bytes(rest).map_err(damaged)
}

fn damaged(error: postcard::Error) -> Error {
    Error::Input(format!("cannot pass an object between processes: {error}"))
}
