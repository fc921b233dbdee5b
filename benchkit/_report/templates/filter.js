// A leaderboard has a table for each task and kind of graph. The address keeps the choice.
function showView(form) {
  const {task, kind} = form.elements;
  for (const view of form.parentElement.querySelectorAll(".view")) {
    view.hidden = view.dataset.task !== task.value || view.dataset.kind !== kind.value;
  }
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const form = document.getElementById(wanted.get("board"))?.querySelector(".filters");
  for (const select of form?.elements ?? []) {
    select.value = wanted.get(select.name);
    if (select.selectedIndex < 0) select.selectedIndex = 0;
  }
  if (form) {
    showView(form);
    form.scrollIntoView({block: "nearest"});
  }
  document.querySelector("details:target")?.setAttribute("open", "");
}

for (const form of document.querySelectorAll(".filters")) {
  form.addEventListener("change", () => {
    const choice = [["board", form.parentElement.id], ...new FormData(form)];
    history.replaceState(null, "", `#${new URLSearchParams(choice)}`);
    showView(form);
  });
}
addEventListener("hashchange", followAddress);
addEventListener("load", followAddress);
