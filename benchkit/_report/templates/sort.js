// The first press puts the best on top, and a second turns the order. Blanks stay last.
const NUMBER = /((?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?|\d+)/;

// The numbers in a text go by their value, so that 0.25 comes before 0.5.
function compareTexts(first, second) {
  const a = first.split(NUMBER), b = second.split(NUMBER);
  for (let i = 0; i < Math.min(a.length, b.length); i++) {
    const order = i % 2 ? a[i] - b[i] : a[i].localeCompare(b[i], "en");
    if (order) return order;
  }
  return a.length - b.length;
}

for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const head = button.parentElement, body = head.closest("table").tBodies[0];
    const rows = [...body.rows], cell = row => row.cells[head.cellIndex];
    const numeric = rows.some(row => "value" in cell(row).dataset);
    const key = row => numeric ? cell(row).dataset.value : cell(row).textContent.trim();
    const before = head.getAttribute("aria-sort");
    const sign = (before ? before === "ascending" : head.dataset.first === "descending") ? -1 : 1;
    rows.sort((first, second) => {
      const a = key(first), b = key(second);
      if (!a || !b) return !a - !b;
      return sign * (numeric ? a - b : compareTexts(a, b));
    });
    for (const row of rows) body.append(row);
    head.closest(".scroll")?.scrollTo({top: 0});
    for (const other of head.parentElement.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
}
