// `build.js` says what these names stand for in each entry of the package.

declare module "native-gzip" {
  const base64: string;
  export default base64;
}

declare module "native-file" {
  const compiled: WebAssembly.Module;
  export default compiled;
}
