// Builds elements without parsing HTML, so that users' text stays text.

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

// The value of a {{ value|json_script:"id" }} in the template.
export function pageData(id) {
  return JSON.parse(document.getElementById(id).textContent);
}
