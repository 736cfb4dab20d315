export async function harvestView() {
  return [];
}
