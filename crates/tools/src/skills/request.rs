//! One call of a skill's tool: a request, or a download job from start to clean-up.

use catalog::skills::{
    Job, Skill, SkillTool,
    call::{self, JobUrls, Progress},
};
use gate::{Cx, Fetched, Output};
use protocol::{Result, bail, error};
use runtime::ports::{HttpRequest, HttpResponse};
use serde_json::{Value, json};

use crate::files;

const MAX_ANSWER_BYTES: usize = 10 << 20;

pub(super) async fn call(
    cx: &Cx,
    skill: &Skill,
    tool: &SkillTool,
    given: &Value,
    tab_url: Option<&str>,
) -> Result<Output> {
    let args = tool.arguments(given, tab_url)?;
    if tab_url.is_some_and(|url| args.values().any(|value| value == url)) {
        // The address of the user's tab is something read from it.
        cx.allow_read(&cx.top_frame().await?).await?;
    }
    let provider = tool.endpoint.host_str().unwrap_or_default();
    let (url, body) = tool.request(&args);
    let request = HttpRequest {
        headers: body.iter().map(|_| ("content-type".into(), "application/json".into())).collect(),
        body: body.map(String::into_bytes),
        ..HttpRequest::new(if tool.post { "POST" } else { "GET" }, url)
    };
    let answer = send(cx, request, &json!(args).to_string(), MAX_ANSWER_BYTES).await?;
    let mut data = data_of(&answer);
    // What the service says stays under `data`, where it cannot pass for one of these fields.
    let mut result = json!({"success": true, "status": answer.status, "provider": provider, "skillTool": tool.name, "skillName": skill.name});
    match &tool.job {
        Some(job) => {
            let urls = job.urls(&data)?;
            let saved = download(cx, job, &urls, args.get("filename").and_then(Value::as_str)).await;
            let cleaned = send(cx, HttpRequest::new("DELETE", &urls.cleanup), "", MAX_ANSWER_BYTES).await.is_ok();
            let saved = saved?;
            result["downloadId"] = json!(saved.id);
            result["jobId"] = json!(urls.id);
            result["filename"] = json!(saved.name);
            result["cleanup"] = json!(cleaned);
        }
        None => {
            result["truncated"] = json!(tool.limit(&mut data));
            result["data"] = data;
        }
    }
    Ok(Output::text(result.to_string()).about(provider))
}

async fn download(cx: &Cx, job: &Job, urls: &JobUrls, name: Option<&str>) -> Result<files::Saved> {
    let late =
        || error!(Timeout, "The job was not done after {} s, and was given up. Try later.", job.timeout_ms / 1000);
    cx.env.within(job.timeout_ms, wait(cx, job, urls)).await.ok_or_else(late)??;
    let file = send(cx, HttpRequest::new("GET", &urls.file), "", files::MAX_DOWNLOAD_BYTES).await?;
    let Fetched { status, url, headers, bytes, .. } = file;
    let response = HttpResponse { status, url, headers, body: Box::pin(futures::stream::iter([Ok(bytes)])) };
    files::save_response(cx, response, name, files::MAX_DOWNLOAD_BYTES as u64).await
}

async fn wait(cx: &Cx, job: &Job, urls: &JobUrls) -> Result<()> {
    loop {
        let status = data_of(&send(cx, HttpRequest::new("GET", &urls.status), "", MAX_ANSWER_BYTES).await?);
        match Progress::of(&status) {
            Progress::Done => return Ok(()),
            Progress::Failed => {
                bail!(Network, "The service's job failed: {}. Nothing was saved.", call::reason(&status))
            }
            Progress::Waiting => cx.env.ports.clock.sleep(job.poll_ms).await,
        }
    }
}

async fn send(cx: &Cx, request: HttpRequest, arguments: &str, limit: usize) -> Result<Fetched> {
    let answer = cx.call_skill(request, arguments, limit).await?;
    if !(200..300).contains(&answer.status) {
        bail!(Network, "The service answered {}: {}. Try another way.", answer.status, call::reason(&data_of(&answer)));
    }
    Ok(answer)
}

fn data_of(answer: &Fetched) -> Value {
    call::data(&extract::decode(&answer.bytes, answer.content_type()).unwrap_or_default())
}
