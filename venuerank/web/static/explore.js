// Keeps blank fields out of the address, so that a query is short enough to read and to share.

document.getElementById("wish").addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) {
    if (!value.trim()) formData.delete(name);
  }
});
