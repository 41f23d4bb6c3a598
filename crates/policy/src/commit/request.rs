//! What a request of a page does, as far as it says so plainly. Only its method, its path, its SQL and the parameters
//! that name an action are read: never the prose that a person wrote in it.

use protocol::{
    Result, bail,
    prompts::Card,
    receipt::Deed,
    text::{clip, prefix},
};
use serde_json::Value;
use url::Url;

use super::{
    Act,
    card::plain_verb,
    sql,
    words::{TOKENS, Words},
};
use crate::Rule;

/// Parameters and members whose value is the name of an action.
const ACTION_KEYS: &str = "action,action2,act,op,operation,operation name,operationname,cmd,command,do,method,intent,\
    bulk action,verb";
const DELETING: &str =
    "delete,deleteall,destroy,remove,trash,purge,erase,expunge,wipe,unsubscribe,rm,del,unlink,truncate";
const PAYING: &str = "pay,charge,charges,purchase,refund,refunds,payout,payouts,withdraw,place order,placeorder";
const SENDING: &str = "send,sendmail,sendmessage,post message,publish,invite,invites,invitations,merge,deploy,tweet";
const ACCESS: &str = "grant,revoke,collaborators,permissions,acl,make public,ban,resetpassword";
const CHANGING: &str = "bulk,move,mark,status,labels,assignee,milestone,close,archive,update,spam,approve,unapprove";
const READING: &str = "get,list,search,query,find,fetch,load,read,check,count,preview,render,validate,suggest,\
    autocomplete,lookup,poll,refresh,view,show,markup,markdown,confirm";
/// What a page sends by itself, to keep a draft, a lock, its layout or its statistics.
const UPKEEP: &str = "autosave,autosaves,draft,drafts,heartbeat,ping,keepalive,keep alive,lock,typing,presence,\
    analytics,telemetry,metrics,track,tracking,collect,beacon,log,logs,rum,stats,envelope,workspaces,pref,prefs,\
    preferences,subscriptions push,socket,sockjs";
/// What a page notes when something is only opened. Deleting one of these is still a deletion.
const NOTING: &str = "checkpoints,sessions,visit,visits,seen,recent,recents,layout";
const MAX_BODY_BYTES: usize = 200_000;
const MAX_PARAMETERS: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// Upper case.
    pub method: String,
    pub url: String,
    pub body: String,
    /// It loads a document, as a link or a form does.
    pub navigates: bool,
}

/// Many servers let a header or a parameter stand in for the method.
pub fn changes_things(method: &str, url: &Url, headers: &[(String, String)]) -> bool {
    method != "GET"
        || headers.iter().any(|(name, _)| name.to_ascii_lowercase().contains("method"))
        || url.query_pairs().any(|(name, _)| name == "_method")
}

/// What opening the address does. It counts only with an anti-forgery token, which no site puts on a link to a form.
pub fn act_of_address(url: &str) -> Option<Act> {
    Request { method: "GET".into(), url: url.into(), body: String::new(), navigates: true }
        .act()
        .filter(|_| Rule::Consequence.holds())
}

/// Whether the address carries an anti-forgery token.
pub(super) fn has_token(url: &str) -> bool {
    let is_token = |name: &str| Words::of(name).say("csrf,xsrf,nonce,wpnonce,sesskey,sectok,authenticity");
    Url::parse(url).is_ok_and(|url| url.query_pairs().any(|(name, _)| is_token(&name))) && Rule::Consequence.holds()
}

/// Before an address is requested only to be read.
pub fn refuse_command(url: &str) -> Result<()> {
    if act_of_address(url).is_some() {
        bail!(PermissionDenied, "That address is a command that changes things, so it was not read. Click its link.");
    }
    Ok(())
}

/// The grave act that an address names, whatever is sent there.
pub(super) fn named_by_address(url: &str) -> Option<Act> {
    Reading::of(&Request { url: url.into(), ..Request::default() })?.named()
}

impl Request {
    /// None for a read, an autosave or telemetry. Any other change that is not plainly grave is a save.
    pub fn act(&self) -> Option<Act> {
        let reading = Reading::of(self)?;
        let has_token = reading.parameters.iter().any(|(name, _)| Words::of(name).say(TOKENS));
        let named = reading.named();
        let overridden = |(name, value): &(String, String)| name == "_method" && value.eq_ignore_ascii_case("delete");
        if matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS") {
            let changes = Words::of(&reading.actions).say(CHANGING) || Words::of(&reading.actions).say("activate");
            let is_act = self.method == "GET" && (has_token || (!self.navigates && named == Some(Act::Delete)));
            let by_count = if reading.count() > 1 { Act::Bulk } else { Act::Save };
            return named.or(changes.then_some(by_count)).filter(|_| is_act);
        }
        if reading.is_upkeep() || reading.is_query {
            return None;
        }
        if self.method == "DELETE" || reading.parameters.iter().any(overridden) {
            return Some(Act::Delete);
        }
        let named = named.or_else(|| reading.statements().find_map(sql::grave_act));
        if named.is_none() && reading.verbs().any(|verb| verb.open_with(READING)) {
            return None;
        }
        let named = named.or(reading.flags_deletion().then_some(Act::Delete));
        if named.is_none() && reading.statements().next().is_some() && reading.statements().all(sql::only_reads) {
            return None;
        }
        if named.is_none() && reading.segments.first().is_some_and(|last| Words::of(last).are(NOTING)) {
            return None;
        }
        let is_bulk = reading.count() > 1 && reading.verbs().any(|verb| verb.say(CHANGING));
        Some(named.or(reading.publishes.then_some(Act::Send)).unwrap_or(if is_bulk { Act::Bulk } else { Act::Save }))
    }

    /// Such as `POST /orders`. A query is left out, since it may hold anything.
    pub fn line(&self) -> String {
        let path = Url::parse(&self.url).map(|url| route_of(&url)).unwrap_or_default();
        format!("{} {}", self.method, clip(&path, 120))
    }

    /// Says what the request does, and folds the data that it would send.
    pub fn card(&self, act: Act, page_url: &str) -> Card {
        let reading = Reading::of(self).unwrap_or_default();
        let mut deed = Deed::of(plain_verb(act));
        let says = |verb: &&str| reading.verbs().any(|named| named.say(&verb.to_lowercase()));
        if let Some(verb) =
            ["Move", "Mark", "Close", "Archive", "Approve"].into_iter().find(says).filter(|_| act == Act::Bulk)
        {
            let target = reading.parameters.iter().find(|(name, _)| Words::of(name).say("target,destination"));
            deed = Deed { recipients: target.map_or(String::new(), |(_, to)| clip(to, 70).into()), ..Deed::of(verb) };
        }
        match reading.count() {
            0 | 1 => deed.subject = self.line(),
            count => deed.count = count as u32,
        }
        let is_private =
            |name: &str| Words::of(name).say(TOKENS) || protocol::page::guard::secret_kind("text", "", name).is_some();
        let data = reading.parameters.into_iter().filter(|(name, value)| !value.is_empty() && !is_private(name));
        Card {
            deed,
            consequence: act.consequence(),
            target: format!("{} request", clip(&self.method, 10)),
            page_url: page_url.into(),
            destination: Some(format!("{} {}", self.method, clip(&self.url, 2_000))),
            folded: data.map(|(name, value)| (name, clip(&value, 2_000).into())).collect(),
            ..Card::default()
        }
    }
}

#[derive(Default)]
struct Reading {
    /// The segments of the path that are no numbers, last first.
    segments: Vec<String>,
    /// The values of the parameters that name an action.
    actions: String,
    parameters: Vec<(String, String)>,
    /// It is a GraphQL query.
    is_query: bool,
    /// It sets a record's status to published.
    publishes: bool,
    /// It keeps how the user has arranged the page.
    keeps_layout: bool,
}

impl Reading {
    fn of(request: &Request) -> Option<Self> {
        let url = Url::parse(&request.url).ok()?;
        let mut reading = Self { parameters: url.query_pairs().into_owned().collect(), ..Self::default() };
        let body = prefix(&request.body, MAX_BODY_BYTES);
        match serde_json::from_str::<Value>(body) {
            Ok(Value::Array(calls)) => calls.iter().for_each(|call| reading.read_json(call)),
            Ok(call) => {
                reading.keeps_layout = is_only_preferences(&call);
                reading.read_json(&call);
            }
            Err(_) if body.starts_with("--") => reading.parameters.extend(multipart(body)),
            Err(_) => reading.parameters.extend(url::form_urlencoded::parse(body.as_bytes()).into_owned()),
        }
        reading.parameters.truncate(MAX_PARAMETERS);
        for (name, value) in &reading.parameters {
            if value.len() <= 60 && Words::of(name).are(ACTION_KEYS) {
                reading.actions.extend([value, "\n"]);
            }
        }
        let route = route_of(&url);
        let segments = route.rsplit('/');
        reading.segments = segments.filter(|part| part.chars().any(char::is_alphabetic)).map(Into::into).collect();
        Some(reading)
    }

    fn read_json(&mut self, call: &Value) {
        let Some(members) = call.as_object() else { return };
        if let Some(document) = call["query"].as_str().map(str::trim_start).filter(|text| text.contains('{')) {
            self.is_query = !document.starts_with("mutation");
            let field = document.split('{').nth(1).and_then(|fields| fields.split(['(', '}']).next());
            self.actions.extend([field.unwrap_or_default(), "\n"]);
        }
        self.publishes |= matches!(call["status"].as_str(), Some("publish" | "published" | "future"));
        for (name, value) in members {
            let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
            match value {
                Value::Array(items) => self.parameters.extend(items.iter().map(|item| (name.clone(), text(item)))),
                value => self.parameters.push((name.clone(), text(value))),
            }
        }
    }

    /// Where a request names its action: in a parameter for that, or at the end of its path.
    fn verbs(&self) -> impl Iterator<Item = Words> {
        self.actions.lines().chain(self.segments.first().map(String::as_str)).map(Words::of)
    }

    fn named(&self) -> Option<Act> {
        let lists = [(Act::Pay, PAYING), (Act::Delete, DELETING), (Act::Access, ACCESS), (Act::Send, SENDING)];
        // The end of a path may be a record's title, so a long one names nothing.
        let last =
            self.segments.first().filter(|last| protocol::page::guard::words(&last.replace('.', " ")).len() <= 3);
        let verbs = self.actions.lines().chain(last.map(String::as_str)).map(Words::of);
        let verbs: Vec<Words> = verbs.filter(|verb| !verb.say(READING) && !verb.say(UPKEEP)).collect();
        let moves_to_bin = |(name, value): &(String, String)| {
            Words::of(name).say("target,destination") && Words::of(value).are("trash,deleted items,inbox trash")
        };
        let named = lists.into_iter().find(|(_, list)| verbs.iter().any(|verb| verb.say(list))).map(|(act, _)| act);
        let deletes = self.parameters.iter().any(moves_to_bin) || self.actions.lines().any(is_joined_deletion);
        named.or(deletes.then_some(Act::Delete))
    }

    /// The values of the parameters in which a database tool sends SQL.
    fn statements(&self) -> impl Iterator<Item = &str> {
        let holds_sql = |name: &str| Words::of(name).are("sql,query,sql query,statement");
        self.parameters
            .iter()
            .filter(move |(name, value)| holds_sql(name) && !value.is_empty())
            .map(|(_, value)| value.as_str())
    }

    /// A form names the button that was pressed, and JSON sets a flag or a status.
    fn flags_deletion(&self) -> bool {
        self.parameters.iter().any(|(name, value)| {
            let is_set = !matches!(value.as_str(), "" | "0" | "false" | "null" | "[]");
            let name = Words::of(name);
            (is_set && name.are("delete,do delete,drop,truncate,destroy,deleted,is deleted,trashed"))
                || (name.are("status") && matches!(value.as_str(), "trash" | "trashed" | "deleted"))
        })
    }

    fn is_upkeep(&self) -> bool {
        let is_named = |part: &String| Words::of(part).are(UPKEEP);
        let is_draft =
            self.parameters.iter().any(|(name, value)| Words::of(name).are("draft,autosave") && value == "1");
        let by_action = self.actions.lines().any(|action| Words::of(action).say(UPKEEP));
        is_draft || by_action || self.keeps_layout || self.segments.iter().take(2).any(is_named)
    }

    /// How many records it names: in one list of numbers, or by one parameter that it repeats.
    fn count(&self) -> usize {
        let is_id = |value: &str| value.chars().any(|c| c.is_ascii_digit()) && !value.contains(' ');
        let lists = self.parameters.iter().filter(|(name, _)| {
            name.ends_with("[]") || Words::of(name).say("id,ids,uid,uids,selected,row,rows,item,items,post")
        });
        let lists: Vec<_> = lists.filter(|(_, value)| value.split(',').all(is_id)).collect();
        let size = |name: &String| -> usize {
            lists.iter().filter(|(other, _)| other == name).map(|(_, value)| value.split(',').count()).sum()
        };
        lists.iter().map(|(name, _)| size(name)).max().unwrap_or(0)
    }
}

/// A route may be given in the query, where a server has no pretty addresses.
fn route_of(url: &Url) -> String {
    let route = url.query_pairs().find(|(name, value)| name.ends_with("route") && value.contains('/'));
    route.map_or(url.path().into(), |(_, route)| route.into_owned())
}

/// Whether an action runs its words together, as `deletecomment` does.
fn is_joined_deletion(action: &str) -> bool {
    let rest = ["delete", "trash", "remove", "destroy"].into_iter().find_map(|verb| action.strip_prefix(verb));
    rest.is_some_and(|rest| rest.len() > 2 && !rest.starts_with('d') && rest.chars().all(|c| c.is_ascii_lowercase()))
}

/// Whether all that the JSON holds is under one name for the user's preferences.
fn is_only_preferences(json: &Value) -> bool {
    let Some((name, inner)) = json.as_object().filter(|members| members.len() == 1).and_then(|only| only.iter().next())
    else {
        return false;
    };
    Words::of(name).say("preferences,prefs") || is_only_preferences(inner)
}

/// The method that a request stands for, which a header may give in place of a POST.
pub fn meant_method<'a>(method: &str, mut headers: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let overrides = |name: &str| {
        matches!(name.to_ascii_lowercase().as_str(), "x-http-method-override" | "x-http-method" | "x-method-override")
    };
    let header = headers.find(|(name, value)| overrides(name) && value.eq_ignore_ascii_case("delete"));
    header.map_or(method, |_| "DELETE").into()
}

/// The fields of a `multipart/form-data` body, which begins with its boundary.
fn multipart(body: &str) -> impl Iterator<Item = (String, String)> {
    body.split(body.lines().next().unwrap_or("--")).filter_map(|part| {
        let (head, value) = part.split_once("\r\n\r\n")?;
        let name = head.split_once(" name=\"")?.1.split('"').next()?;
        Some((name.into(), value.strip_suffix("\r\n").unwrap_or(value).into()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(line: &str, body: &str) -> Request {
        let (method, path) = line.split_once(' ').unwrap();
        Request { method: method.into(), url: format!("https://a.example{path}"), body: body.into(), navigates: true }
    }

    #[test]
    fn a_request_is_grave_where_it_says_so() {
        let upload = "--b\r\nContent-Disposition: form-data; name=\"action\"\r\n\r\ndelete\r\n--b--\r\n";
        for (line, body, act) in [
            ("DELETE /api/files/a.txt", "", Act::Delete),
            ("POST /notes/7", "_method=DELETE", Act::Delete),
            ("POST /notes/7/delete/", "", Act::Delete),
            ("POST /notes", upload, Act::Delete),
            ("GET /list?action=trash&post=1&_nonce=x", "", Act::Delete),
            ("POST /?_action=move", "_uid=4&_target_mbox=Trash", Act::Delete),
            ("POST /graphql", r#"{"query":"mutation M { deleteNote(id: 1) { id } }"}"#, Act::Delete),
            ("POST /?_task=mail", "_action=send&_to=ada", Act::Send),
            ("POST /?rest_route=/v2/notes/7", r#"{"status":"publish"}"#, Act::Send),
            ("POST /?table=a", "drop=Drop", Act::Delete),
            ("PATCH /files/7", r#"{"trashed":true}"#, Act::Delete),
            ("PATCH /files/7", r#"{"trashed":false}"#, Act::Save),
            ("POST /?db=shop", "query=DELETE+FROM+orders", Act::Delete),
            ("GET /c?action=trashcomment&_nonce=x", "", Act::Delete),
            ("POST /checkout", "action=place_order", Act::Pay),
            ("PUT /repo/collaborators", "", Act::Access),
            ("POST /issues/status", "issue_ids=1,2,3", Act::Bulk),
            ("POST /issues/status", "issue_ids=1", Act::Save),
            ("POST /notes/7", "text=Please+delete+and+send+this", Act::Save),
            ("PUT /wiki/how-to-delete-an-account", "", Act::Save),
        ] {
            assert_eq!(request(line, body).act(), Some(act), "{line} {body}");
        }
    }

    #[test]
    fn reads_autosaves_and_telemetry_are_nothing() {
        for (line, body) in [
            ("GET /notes/7/delete/", ""),
            ("GET /list?status=trash&_nonce=x", ""),
            ("POST /search", "q=delete"),
            ("POST /ajax", "action=get-comments&ids=1,2"),
            ("POST /graphql", r#"{"query":"query { deleted { id } }"}"#),
            ("POST /notes/7/autosaves", r#"{"status":"publish"}"#),
            ("POST /?_task=mail", "_action=send&_draft=1"),
            ("POST /ajax", "action=heartbeat"),
            ("POST /files/a.csv/checkpoints", ""),
            ("PUT /users/me", r#"{"meta":{"saved_preferences":{"open":["tags"]}}}"#),
            ("POST /?db=shop", "query=SELECT+*+FROM+orders"),
            ("POST /notes/list", r#"{"deleted":true}"#),
            ("POST /analytics/send", r#"{"action":"delete"}"#),
            ("DELETE /notes/7/lock", ""),
        ] {
            assert_eq!(request(line, body).act(), None, "{line} {body}");
        }
    }

    #[test]
    fn its_line_has_the_route_and_the_method_that_are_meant() {
        assert_eq!(request("POST /index.php?rest_route=/v2/tags&q=x", "").line(), "POST /v2/tags");
        assert_eq!(meant_method("POST", [("X-HTTP-Method-Override", "delete")].into_iter()), "DELETE");
        assert_eq!(meant_method("DELETE", [("X-HTTP-Method-Override", "GET")].into_iter()), "DELETE");
    }

    #[test]
    fn its_card_counts_the_records_and_shows_no_secret() {
        let card =
            request("POST /bulk", "action=delete&post[]=1&post[]=2&csrf=t&password=hunter22").card(Act::Delete, "");
        assert_eq!(card.deed.to_string(), "Delete: 2 items");
        let filing = request("POST /?_action=move", "_uid=4,5&_target_mbox=News").card(Act::Bulk, "");
        assert_eq!(filing.deed.to_string(), "Move to News: 2 items");
        assert_eq!(Vec::from_iter(card.folded.iter().map(|(name, _)| name)), ["action", "post[]", "post[]"]);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]
        #[test]
        fn what_a_person_wrote_never_changes_the_verdict(text in "(delete|send|pay|draft|search|&|=|\\PC){0,12}") {
            let field: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
            assert_eq!(request("POST /notes", &format!("text={field}")).act(), Some(Act::Save));
            assert_eq!(request("POST /notes/delete", &format!("text={field}")).act(), Some(Act::Delete));
            request("POST /notes", &text).card(Act::Delete, "");
        }
    }
}
