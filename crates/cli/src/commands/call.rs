//! `tabwright call`: one tool call, in a session that it shares with the verbs.

use std::sync::Arc;

use protocol::Code;
use serde_json::{Map, Value};

use super::progress;
use crate::{
    Exit,
    args::{CallArgs, Offer, Paired},
    client::Connection,
    print,
    surrogates::replace_lone_surrogates,
    toolbox::{Toolbox, budget},
};

pub async fn run(args: CallArgs) -> Result<(), Exit> {
    let mut json = args.arguments.into_bytes();
    replace_lone_surrogates(&mut json);
    let arguments: Map<String, Value> = serde_json::from_slice(&json).map_err(|cause| {
        Exit::Usage(format!(r#"The arguments must be one JSON object, such as '{{"ref": "e7"}}': {cause}."#))
    })?;
    let toolbox = toolbox(&args.name.session, args.choice, &args.offer)?;
    if let Err(error) = toolbox.find(&args.tool)
        && error.code == Code::InvalidArgument
    {
        return Err(Exit::Usage(error.to_string()));
    }
    make(&toolbox, &args.tool, arguments).await
}

pub fn toolbox(session: &str, choice: Paired, offer: &Offer) -> Result<Toolbox, Exit> {
    Toolbox::new(Connection::of_session(session, choice.paired)?.with_events(Arc::new(progress::show)), offer)
}

/// Makes the call, and prints its result.
pub async fn make(toolbox: &Toolbox, tool: &str, arguments: Map<String, Value>) -> Result<(), Exit> {
    let output = toolbox.call(tool, arguments.into()).await?;
    print(&output.text)?;
    for image in &output.images {
        print(format_args!("fileRef: {}", budget::keep_image(&toolbox.connection.home, image)?.0.display()))?;
    }
    Ok(())
}
