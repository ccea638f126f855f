// On a phone the fields would push the results off the screen, so they start folded.
const conditions = document.getElementById("conditions");
const phone = matchMedia("(max-width: 46rem)");
conditions.open = !phone.matches || conditions.querySelector("[aria-invalid]") !== null;
phone.addEventListener("change", () => (conditions.open ||= !phone.matches));

// Blank fields stay out of the address, so that a query is short enough to read and to share.
document.getElementById("wish").addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) {
    if (!value.trim()) formData.delete(name);
  }
});
