export async function healthView() {
  return [];
}
