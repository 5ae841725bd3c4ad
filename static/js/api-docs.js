const calls = document.getElementById("calls");

const dark = matchMedia("(prefers-color-scheme: dark)");
const followScheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followScheme);
followScheme();

// Swagger's own layout brings a second heading, sign-in and <main> into the shared frame.
function callsOnly({ React: { createElement: make } }) {
  function Calls({ getComponent, specSelectors }) {
    const status = specSelectors.loadingStatus();
    const note = status === "failed" ? "The calls could not be loaded. Reload the page." : "Loading the calls…";
    const list = status === "success" ? make(getComponent("operations", true)) : make("p", { role: "status" }, note);
    return make("div", { className: "swagger-ui" }, make(getComponent("SvgAssets")), list);
  }
  return { components: { Calls } };
}

SwaggerUIBundle({
  domNode: calls,
  plugins: [callsOnly],
  layout: "Calls",
  url: calls.dataset.schema,
  // It would send the schema's address to an outside validator.
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = calls.dataset.csrf;
    return request;
  },
});
