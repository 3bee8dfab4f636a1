// The server names a fault as its API does: filters[1]. This finds that place in a form, and names it as the form does.

/**
 * Marks the fields that a message is about, and returns the message in the form's words.
 * @param {HTMLElement} form
 * @param {string} message
 */
export function placeFault(form, message) {
  /** @type {Element} */
  let part = form;
  const member = (/** @type {string} */ name) => part.querySelector(`[data-member="${name}"]`);
  const worded = message
    .replace(/(?:\w+\.)*(\w+)\[(\d+)\]/g, (whole, name, index) => {
      const list = member(name)?.querySelector(".repeated");
      const item = list?.children[Number(index)];
      if (!(list instanceof HTMLElement) || !item) return whole;
      part = item;
      return `${list.dataset.noun} ${Number(index) + 1}`;
    })
    .replace(/(?:^|(?<=[ .]))(?:expression|condition|[a-z]+[A-Z]\w*)\b/g, (name) => {
      const field = member(name);
      const label = field?.querySelector("label, legend")?.textContent;
      if (!field || !label) return name;
      part = field;
      return label.toLowerCase();
    });
  if (part !== form) {
    part.classList.add("invalid");
    if (part.matches(".field")) part.querySelector("input, textarea, select")?.setAttribute("aria-invalid", "true");
  }
  return worded;
}

/** @param {HTMLElement} form */
export function clearFaults(form) {
  for (const part of form.querySelectorAll(".invalid")) part.classList.remove("invalid");
  for (const control of form.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
}
