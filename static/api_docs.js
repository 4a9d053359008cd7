const routes = document.getElementById("routes");

// Swagger UI would put every route under one heading, so each is filed by its first word after the project.
function byTopic(schema) {
  for (const [path, operations] of Object.entries(schema.paths)) {
    const topic = path.replace(/^\/api\/(projects\/\{project\}\/)?/, "").split("/")[0] || "projects";
    for (const operation of Object.values(operations)) operation.tags = [topic];
  }
  return schema;
}

// The page has its own heading and login, so only Swagger UI's list of routes is drawn.
function routesOnly({ React }) {
  const RoutesOnly = ({ getComponent }) =>
    React.createElement("div", { className: "swagger-ui" }, React.createElement(getComponent("operations", true)));
  return { components: { RoutesOnly } };
}

fetch(routes.dataset.schema, { headers: { Accept: "application/json" } })
  .then((reply) => reply.json())
  .then((schema) =>
    SwaggerUIBundle({
      domNode: routes,
      spec: byTopic(schema),
      tagsSorter: "alpha",
      docExpansion: "none",
      plugins: [routesOnly],
      layout: "RoutesOnly",
      // The page is for reading. A request tried from it would change real projects.
      supportedSubmitMethods: [],
      // The highlighter's colours are too faint to read.
      syntaxHighlight: false,
    }),
  )
  .catch(() => (routes.textContent = "The schema could not be loaded. Reload the page to try again."));
