//! `evo demo`: every correspondence, or one in detail.

use anyhow::Result;
use serde_json::json;

use crate::area::{AREAS, Demo};
use crate::input::unknown;
use crate::output::Output;
use crate::session::Session;

/// Run every correspondence between evolution and inference, or one in detail
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  evo demo\n  evo demo --report demo.html")]
pub struct DemoArgs {
    /// The correspondence to walk through
    topic: Option<String>,
}

pub fn run(args: &DemoArgs, session: &Session) -> Result<()> {
    let demos: Vec<&Demo> = AREAS.iter().flat_map(|area| area.demos).collect();
    if let Some(topic) = &args.topic {
        let demo = demos.iter().find(|demo| demo.topic == topic);
        let topics = demos.iter().map(|demo| demo.topic);
        let demo = demo.ok_or_else(|| unknown("topic", topic, topics))?;
        return session.emit((demo.run)()?.walk_through);
    }
    let mut output = Output::new("Evolution is inference");
    let mut results = Vec::new();
    for demo in demos {
        let result = (demo.run)()?;
        output = output
            .heading(format!("{} (evo demo {})", demo.title, demo.topic))
            .say(format!("Evolution:  {}", result.evolution))
            .say(format!("Inference:  {}", result.inference))
            .say(format!("Difference: {:.0e}", result.difference));
        results.push(json!({
            "topic": demo.topic,
            "evolution": result.evolution,
            "inference": result.inference,
            "difference": result.difference,
        }));
    }
    session.emit(output.json(results))
}
