//! What a server's refusals teach about a model, so that the next request is accepted.

use crate::{
    Chat, Kind, Model,
    providers::{Quirk, Wire},
};

/// More than any task needs in sight. Each costs about as much as a page.
const MAX_IMAGES: usize = 20;
/// In Base64. The strictest of the large providers takes 20 MB in a whole request.
const MAX_IMAGE_BYTES: usize = 16 << 20;

/// It is never saved, since a balance or a deployment can change.
#[derive(Clone, Default)]
pub(crate) struct Learned {
    pub responses_only: bool,
    pub echo_reasoning: bool,
    pub no_summaries: bool,
    pub max_images: Option<usize>,
    pub max_output: Option<u32>,
}

/// What one request may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLimit {
    pub count: usize,
    pub bytes: usize,
}

impl Model {
    pub fn image_limit(&self) -> ImageLimit {
        let (count, bytes) = match self.provider.id {
            "groq" => (5, 4 << 20),
            "mistral" => (8, MAX_IMAGE_BYTES),
            _ => (MAX_IMAGES, MAX_IMAGE_BYTES),
        };
        ImageLimit { count: self.learned.max_images.unwrap_or(count), bytes }
    }

    /// Changes what made the server refuse a chat. Returns whether there was anything to change.
    pub fn adapt(&mut self, kind: Kind, refused: &Chat) -> bool {
        let images: usize = refused.messages.iter().map(|message| message.images().len()).sum();
        match kind {
            Kind::NoTools if self.native_tools() => self.config.native_tools = Some(false),
            Kind::NoVision if self.vision() => self.config.vision = Some(false),
            Kind::NoConstraint if self.constrains(refused) => self.config.constrained = Some(false),
            Kind::NoSummaries if !self.learned.no_summaries => self.learned.no_summaries = true,
            Kind::NeedsReasoning if !self.learned.echo_reasoning && !self.has(Quirk::EchoReasoning) => {
                self.learned.echo_reasoning = true
            }
            Kind::NeedsResponses if self.wire() == Wire::ChatCompletions => self.turn_to_responses(),
            Kind::TooManyImages { max } if images > 1 => {
                self.learned.max_images = Some(max.filter(|max| (1..images).contains(max)).unwrap_or(images / 2))
            }
            Kind::OutputLimit { max } if self.max_output(refused).is_none_or(|asked| max < asked) => {
                self.learned.max_output = Some(max)
            }
            _ => return false,
        }
        true
    }

    /// The address of an Azure deployment has no Responses. The resource's v1 API has, and takes its name as the model.
    fn turn_to_responses(&mut self) {
        self.learned.responses_only = true;
        let path = self.base.path().to_owned();
        if let Some((resource, deployment)) = path.split_once("/deployments/").filter(|_| self.has(Quirk::Azure)) {
            self.deployment = Some(deployment.into());
            self.base.set_path(&format!("{resource}/v1"));
            self.base.set_query(None);
        }
    }
}
