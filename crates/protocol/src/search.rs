//! The search engines that can be chosen by name. Any other is given by its address.

pub struct Engine {
    pub name: &'static str,
    pub origin: &'static str,
    /// Its `search_url` setting.
    pub url: &'static str,
    /// The name of the saved secret that holds its key, if it needs one.
    pub secret: Option<&'static str>,
}

pub const DUCKDUCKGO: Engine = Engine {
    name: "DuckDuckGo",
    origin: "https://html.duckduckgo.com",
    url: "https://html.duckduckgo.com/html/?q={query}",
    secret: None,
};
pub const BRAVE: Engine = Engine {
    name: "Brave Search",
    origin: "https://api.search.brave.com",
    url: "https://api.search.brave.com/res/v1/web/search?q={query}&result_filter=web",
    secret: Some("brave-search"),
};
/// It takes the query in the body of a POST.
pub const TAVILY: Engine = Engine {
    name: "Tavily",
    origin: "https://api.tavily.com",
    url: "https://api.tavily.com/search?q={query}",
    secret: Some("tavily-search"),
};

pub static ENGINES: [Engine; 3] = [DUCKDUCKGO, BRAVE, TAVILY];
