//! `tabwright tools` and `tabwright adapter`, which need no browser.

use serde_json::json;
use url::Url;

use crate::{Exit, args::ToolsArgs, print};

pub fn tools(args: &ToolsArgs) -> Result<(), Exit> {
    let schemas: Vec<_> = app::registry().offered(args.mode, args.tier, args.browser, &[]);
    if args.json {
        return print(json!(schemas));
    }
    let width = schemas.iter().map(|tool| tool.name.len()).max().unwrap_or(0);
    schemas.iter().try_for_each(|tool| print(format_args!("{:width$}  {}", tool.name, tool.description)))
}

pub fn adapter(url: &str) -> Result<(), Exit> {
    let bare_host = if url.contains("://") { None } else { Url::parse(&format!("https://{url}")).ok() };
    let Some(url) = bare_host.or_else(|| Url::parse(url).ok()) else {
        return Err(Exit::Usage("That is not a URL. Give one such as https://example.com/page.".into()));
    };
    print(catalog::adapters::lookup(url.as_str()).map_or("none", |adapter| adapter.name))
}
