const calls = document.getElementById("calls");

const dark = matchMedia("(prefers-color-scheme: dark)");
const followScheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followScheme);
followScheme();

SwaggerUIBundle({
  domNode: calls,
  url: calls.dataset.schema,
  defaultModelsExpandDepth: -1,
  // It would send the schema's address to an outside validator.
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = calls.dataset.csrf;
    return request;
  },
});
