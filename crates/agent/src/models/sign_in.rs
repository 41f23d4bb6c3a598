//! Signing in with OpenRouter, by PKCE (RFC 7636). It ends in an ordinary API key, which the panel never sees.

use std::rc::Rc;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use llm::{Model, Request};
use protocol::{
    Result, bail, error,
    models::{BeginSignIn, FinishSignIn, ModelConfig, SignIn},
};
use runtime::Env;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::{client, keys};

/// Every sign-in is saved under one id, so that those which the user abandons leave no keys to pile up.
const ID: &str = "openrouter-sign-in";
/// OpenRouter picks a model for each request.
const FIRST_MODEL: &str = "openrouter/auto";

fn openrouter(base_url: &str) -> Result<Model> {
    let config = ModelConfig {
        id: ID.into(),
        provider: "openrouter".into(),
        base_url: base_url.into(),
        model: FIRST_MODEL.into(),
        ..ModelConfig::default()
    };
    Model::new(&config, None)
}

pub async fn begin(env: Rc<Env>, BeginSignIn { base_url, callback }: BeginSignIn) -> Result<SignIn> {
    let model = openrouter(&base_url)?;
    let mut random = [0; 32];
    env.ports.host.random(&mut random);
    let verifier = BASE64_URL_SAFE_NO_PAD.encode(random);
    // OpenRouter documents no `state`, so the path is what ties the return to this sign-in.
    let callback = format!("{}/{}", callback.trim_end_matches('/'), env.random_id());
    let query = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("callback_url", &callback)
        .append_pair("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier)))
        .append_pair("code_challenge_method", "S256")
        .finish();
    Ok(SignIn { url: format!("{}/auth?{query}", model.origin()), base_url: model.config.base_url, callback, verifier })
}

pub async fn finish(env: Rc<Env>, FinishSignIn { sign_in, returned }: FinishSignIn) -> Result<ModelConfig> {
    let model = openrouter(&sign_in.base_url)?;
    let is_ours = returned.split('?').next() == Some(&sign_in.callback);
    let returned = Url::parse(&returned).ok().filter(|_| is_ours);
    let Some((_, code)) = returned.iter().flat_map(Url::query_pairs).find(|(name, _)| name == "code") else {
        bail!(PermissionDenied, "OpenRouter did not confirm the sign-in. Try again, or paste a key.");
    };
    let request = Request {
        url: format!("{}/auth/keys", model.config.base_url),
        headers: vec![("content-type".into(), "application/json".into())],
        body: Some(json!({"code": code, "code_verifier": sign_in.verifier, "code_challenge_method": "S256"})),
    };
    let refused =
        || error!(Provider, "OpenRouter gave no key for this sign-in, which may have expired. Sign in again.");
    let answer = client::json(&env, &model, request).await.map_err(|failure| match failure.kind {
        llm::Kind::Unreachable | llm::Kind::Transient { .. } => failure.into(),
        _ => refused(),
    })?;
    let key = answer["key"].as_str().filter(|key| !key.is_empty()).ok_or_else(refused)?;
    let config = keys::store(&env, model.config, Some(key)).await?;
    super::forget_active(&env);
    Ok(config)
}
