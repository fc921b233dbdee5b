// Numbers sort highest first, and a second press turns the order. Blanks stay last.
for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const head = button.parentElement, body = head.closest("table").tBodies[0];
    const rows = [...body.rows], cell = row => row.cells[head.cellIndex];
    const numeric = rows.some(row => "value" in cell(row).dataset);
    const before = head.getAttribute("aria-sort");
    const sign = (before ? before === "ascending" : numeric) ? -1 : 1;
    rows.sort((first, second) => {
      const a = cell(first), b = cell(second);
      if (!numeric) return sign * a.textContent.localeCompare(b.textContent, "en", {numeric: true});
      const x = Number(a.dataset.value), y = Number(b.dataset.value);
      return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
    });
    for (const row of rows) body.append(row);
    for (const other of head.parentElement.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
}
