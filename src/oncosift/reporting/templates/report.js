"use strict";

const SCREENED = 100000;
const byId = (id) => document.getElementById(id);

function offerDownloads() {
  for (const button of document.querySelectorAll(".plot button")) {
    button.hidden = false;
    button.addEventListener("click", () => {
      const svg = new XMLSerializer().serializeToString(button.parentElement.querySelector("svg"));
      const link = document.createElement("a");
      link.href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
      link.download = button.dataset.file;
      link.click();
    });
  }
}

// The shares of everyone screened, and the predictive values that follow from them.
function outcomes(prevalence, sensitivity, specificity) {
  const tp = prevalence * sensitivity;
  const tn = (1 - prevalence) * specificity;
  const fn = prevalence - tp;
  const fp = 1 - prevalence - tn;
  return { tp, fn, fp, tn, ppv: tp / (tp + fp), npv: tn / (tn + fn) };
}

function percent(share) {
  if (!Number.isFinite(share)) return "–";
  const fromEdge = Math.min(share, 1 - share);
  const digits = fromEdge === 0 || fromEdge >= 0.01 ? 1 : fromEdge >= 0.001 ? 2 : 3;
  return `${(100 * share).toFixed(digits)}%`;
}

function showScreening() {
  const point = JSON.parse(byId("point").selectedOptions[0].dataset.point);
  const typed = byId("prevalence").valueAsNumber;
  const isValid = typed > 0 && typed < 100;
  const prevalence = isValid ? typed / 100 : NaN;
  const [found, low, high] = [0, 1, 2].map((place) =>
    outcomes(prevalence, point.sensitivity[place] ?? NaN, point.specificity[place] ?? NaN),
  );
  byId("about").value = isValid
    ? `${point.name}: sensitivity ${percent(point.sensitivity[0])}, specificity ` +
      `${percent(point.specificity[0])}, at a prevalence of ${typed}%`
    : "Give a prevalence above 0% and below 100%.";
  byId("marks").value = point.marks;
  for (const name of ["ppv", "npv"]) {
    byId(name).value = percent(found[name]);
    byId(`${name}-range`).value = isValid ? `range ${percent(low[name])} to ${percent(high[name])}` : "";
  }
  // Rounding the totals first makes the four counts add up.
  const cases = Math.round(SCREENED * prevalence);
  const tp = Math.round(cases * point.sensitivity[0]);
  const tn = Math.round((SCREENED - cases) * point.specificity[0]);
  for (const [name, count] of Object.entries({ tp, fn: cases - tp, tn, fp: SCREENED - cases - tn })) {
    byId(name).value = isValid ? count.toLocaleString("en") : "–";
  }
}

function connectScreening(form) {
  const update = (event) => {
    const [slider, field] = [byId("slider"), byId("prevalence")];
    if (event?.target === slider) field.value = Number((10 ** slider.valueAsNumber).toPrecision(2));
    else if (field.valueAsNumber > 0) slider.value = Math.log10(field.valueAsNumber);
    showScreening();
  };
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
}

offerDownloads();
if (byId("screening")) connectScreening(byId("screening"));
