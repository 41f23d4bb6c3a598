//! Waiting for something to become true.

use protocol::{Result, TabId};

use crate::{Env, ports::Tab};

const TAB_POLL_MS: u64 = 25;

impl Env {
    /// Looks every `interval_ms` until `look` finds something or fails. It gives none once `timeout_ms` have passed,
    /// and its last look is never before that.
    pub async fn poll<T>(
        &self,
        interval_ms: u64,
        timeout_ms: u64,
        mut look: impl AsyncFnMut() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let deadline = self.now().saturating_add(timeout_ms);
        loop {
            let is_last = self.now() >= deadline;
            let found = look().await?;
            if found.is_some() || is_last {
                return Ok(found);
            }
            self.ports.clock.sleep(interval_ms).await;
        }
    }

    /// The tab once it has stopped loading and passes `arrived`, or none if that takes more than `timeout_ms`.
    pub async fn wait_for_tab(
        &self,
        tab: TabId,
        timeout_ms: u64,
        arrived: impl Fn(&Tab) -> bool,
    ) -> Result<Option<Tab>> {
        let look = async || Ok(Some(self.ports.tabs.get(tab).await?).filter(|tab| !tab.loading && arrived(tab)));
        self.poll(TAB_POLL_MS, timeout_ms, look).await
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::World;

    #[test]
    fn a_poll_looks_once_more_when_its_time_is_up() {
        let world = World::default();
        let (env, start) = (&world.env, world.env.now());
        let after = |ms: u64| async move || Ok((env.now() >= start + ms).then_some(env.now() - start));
        assert_eq!(world.run(env.poll(30, 100, after(110))), Ok(Some(120)));
        assert_eq!(world.run(env.poll(30, 100, after(10_000))), Ok(None));
    }
}
