//! Matches a method and path to the most specific route.

use crate::route::Route;

#[derive(Debug, Clone)]
pub(super) struct Router {
    by_method: Vec<(String, Paths)>,
    other_methods: Paths,
    /// For logs that do not record the method.
    any_method: Paths,
}

/// `matchit` refuses a catch-all beside a parameter, so catch-alls are tried second.
#[derive(Debug, Clone, Default)]
struct Paths {
    exact: matchit::Router<usize>,
    catch_all: matchit::Router<usize>,
}

impl Router {
    /// Fails with the position of a route whose pattern is malformed or repeats another's.
    pub fn new(routes: &[Route]) -> Result<Self, (usize, matchit::InsertError)> {
        let paths_for = |method: Option<&str>| {
            let mut paths = Paths::default();
            for (id, route) in routes.iter().enumerate() {
                if route.method.as_deref() == method {
                    paths.insert(route, id).map_err(|error| (id, error))?;
                }
            }
            paths.fill_gaps(routes, |route| route.method.is_none());
            Ok(paths)
        };
        let mut by_method: Vec<(String, Paths)> = Vec::new();
        for method in routes.iter().filter_map(|route| route.method.as_ref()) {
            if by_method.iter().all(|(known, _)| known != method) {
                by_method.push((method.clone(), paths_for(Some(method))?));
            }
        }
        let mut any_method = Paths::default();
        any_method.fill_gaps(routes, |_| true);
        Ok(Self { by_method, other_methods: paths_for(None)?, any_method })
    }

    /// The route's position, and the journey in the path.
    pub fn find<'a>(&self, method: Option<&str>, path: &'a str) -> Option<(usize, Option<&'a str>)> {
        let paths = method.map_or(&self.any_method, |method| {
            let named = self.by_method.iter().find(|(known, _)| known == method);
            named.map_or(&self.other_methods, |(_, paths)| paths)
        });
        let found = paths.exact.at(path).or_else(|_| paths.catch_all.at(path)).ok()?;
        Some((*found.value, found.params.get("journey")))
    }
}

impl Paths {
    fn insert(&mut self, route: &Route, id: usize) -> Result<(), matchit::InsertError> {
        let router = if route.pattern.contains("{*") { &mut self.catch_all } else { &mut self.exact };
        router.insert(&route.pattern, id)
    }

    /// Adds the wanted routes wherever no route has their pattern yet.
    fn fill_gaps(&mut self, routes: &[Route], is_wanted: impl Fn(&Route) -> bool) {
        for (id, route) in routes.iter().enumerate().filter(|(_, route)| is_wanted(route)) {
            self.insert(route, id).ok();
        }
    }
}
