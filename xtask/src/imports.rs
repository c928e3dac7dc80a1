//! No folder imports one that imports it, directly or through the modules beside them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};
use syn::{Item, UseTree};

/// A module or an item, by its names from the crate's root.
type Route = Vec<String>;

#[derive(Default)]
struct Crate {
    folders: BTreeSet<Route>,
    /// For each module, the name that it gives each thing that it imports.
    imports: BTreeMap<Route, Vec<(String, Route)>>,
}

pub fn check(source: &Path) -> Result<()> {
    let mut found = Crate::default();
    found.read(source, &[])?;
    if let Some(folder) = found.folders.iter().find(|folder| found.is_in_a_circle(folder)) {
        bail!("{}/{} imports a module that imports it", source.display(), folder.join("/"));
    }
    Ok(())
}

impl Crate {
    fn read(&mut self, folder: &Path, route: &[String]) -> Result<()> {
        for entry in std::fs::read_dir(folder)? {
            let path = entry?.path();
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let is_own = ["mod", "lib", "main"].contains(&&*name);
            let module = Vec::from_iter(route.iter().cloned().chain((!is_own).then_some(name)));
            if path.is_dir() {
                self.read(&path, &module)?;
                self.folders.insert(module);
            } else if path.extension().is_some_and(|end| end == "rs") {
                let mut imports = Vec::new();
                for item in syn::parse_file(&std::fs::read_to_string(&path)?)?.items {
                    if let Item::Use(item) = item {
                        flatten(&item.tree, module.clone(), &mut imports);
                    }
                }
                self.imports.insert(module, imports);
            }
        }
        Ok(())
    }

    /// Where a thing is defined, however often it is exported again.
    fn home<'a>(&'a self, route: &'a Route) -> &'a Route {
        let onward = route.split_last().and_then(|(name, module)| {
            self.imports
                .get(module)?
                .iter()
                .find(|(known, to)| known == name && to.len() > 1 && to != route)
        });
        onward.map_or(route, |(_, to)| self.home(to))
    }

    /// The modules beside this one that it, or anything inside it, imports from.
    fn neighbours<'a>(&'a self, module: &'a [String]) -> impl Iterator<Item = &'a [String]> {
        let inside = self.imports.iter().filter(move |(from, _)| from.starts_with(module));
        let homes = inside.flat_map(|(_, imports)| imports).map(|(_, route)| self.home(route));
        homes.filter_map(|home| home.get(..module.len())).filter(move |other| {
            *other != module
                && other.starts_with(&module[..module.len() - 1])
                && self.imports.contains_key(*other)
        })
    }

    fn is_in_a_circle(&self, folder: &[String]) -> bool {
        let (mut seen, mut open) = (BTreeSet::new(), vec![folder]);
        while let Some(module) = open.pop() {
            open.extend(self.neighbours(module).filter(|next| seen.insert(*next)));
        }
        seen.contains(folder)
    }
}

/// A path into another crate is taken for one below the module itself, where it does no harm.
fn flatten(tree: &UseTree, mut route: Route, imports: &mut Vec<(String, Route)>) {
    let mut step = |name: &syn::Ident| match &*name.to_string() {
        "crate" => route.clear(),
        "super" => _ = route.pop(),
        "self" => {}
        name => route.push(name.into()),
    };
    match tree {
        UseTree::Path(path) => {
            step(&path.ident);
            flatten(&path.tree, route, imports);
        }
        UseTree::Name(syn::UseName { ident: name @ known })
        | UseTree::Rename(syn::UseRename { ident: name, rename: known, .. }) => {
            step(name);
            imports.push((known.to_string(), route));
        }
        UseTree::Glob(_) => imports.push(("*".into(), route)),
        UseTree::Group(group) => {
            group.items.iter().for_each(|tree| flatten(tree, route.clone(), imports))
        }
    }
}

#[test]
fn a_circle_through_an_export_is_found() -> Result<()> {
    let source = tempfile::tempdir()?;
    let write = |file: &str, text: &str| std::fs::write(source.path().join(file), text);
    std::fs::create_dir(source.path().join("upper"))?;
    write("lib.rs", "pub use upper::Top;")?;
    write("upper/mod.rs", "use crate::lower::Base;")?;
    write("lower.rs", "use std::fmt;")?;
    check(source.path())?;
    write("lower.rs", "use crate::Top;")?;
    assert!(check(source.path()).is_err());
    Ok(())
}
