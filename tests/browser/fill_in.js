// Fills in the sender's form, and numbers what must then be pressed with `data-step`.
(sender, { typed, route }) => {
  const form = sender.form ?? sender;
  const fields = [...form.elements].filter((field) =>
    field.name && !field.hidden && !field.disabled && !["hidden", "submit", "file"].includes(field.type));

  function fill(field) {
    const { name, type, options } = field;
    const keys = [`${route} ${name}`, name, field.autocomplete, type];
    const given = keys.map((key) => typed[key]).find((text) => text !== undefined);
    const group = fields.filter((other) => other.name === name);
    const place = group.indexOf(field);
    if (type === "radio") field.checked ||= !group.some((other) => other.checked);
    // Two of a group are ticked, but never all of it.
    else if (type === "checkbox") field.checked ^= !place || (place === 1 && group.length > 2);
    else if (options) field.value = given ?? (options[1] ?? options[0]).value;
    else field.value = given ?? "Some words";
    field.dispatchEvent(new Event("change", { bubbles: true }));
  }

  // What opens the menus and dialogs that the element is in, from the outside in.
  function openers(element) {
    const box = element.parentElement.closest("details:not([open]), dialog:not([open]), [popover]");
    if (!box) return [];
    if (box.matches("details")) return [...openers(box), box.querySelector("summary")];
    const buttons = document.querySelectorAll(`[commandfor="${box.id}"], [popovertarget="${box.id}"]`);
    const opener = [...buttons].find((button) => !box.contains(button));
    return [...openers(opener), opener];
  }

  fields.forEach(fill);
  const picture = form.querySelector("[type=file][accept*=image]");
  picture?.setAttribute("data-wants-picture", "");
  for (const old of document.querySelectorAll("[data-step]")) delete old.dataset.step;
  const steps = [...openers(sender), sender === form ? fields[0] : sender];
  steps.forEach((element, n) => { element.dataset.step = n; });
  document.documentElement.dataset.left = "";
  return { steps: steps.length, byEnter: sender === form, picture: Boolean(picture) };
}
