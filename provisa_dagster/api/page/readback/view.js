export async function readbackView() {
  return [];
}
