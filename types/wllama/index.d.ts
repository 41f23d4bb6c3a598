// The build makes this module from the package.

export * from '@wllama/wllama/esm/index.js';
