// Choosing a provider fills in its address, and a name unless one was typed.
const { provider, name, base_url: address } = document.getElementById("id_provider").form.elements;
let suggested = "";
provider.addEventListener("change", () => {
  address.value = provider.selectedOptions[0].dataset.address ?? "";
  if (name.value === suggested) name.value = suggested = provider.value === "other" ? "" : provider.value;
});
