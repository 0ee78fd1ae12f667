declare module "*.dice" {
  const text: string;
  export default text;
}
declare module "*.anydice" {
  const text: string;
  export default text;
}
