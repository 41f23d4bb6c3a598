// What the generated glue of each WebAssembly module defines.

declare function tabwrightBackground(): {
  (options: { module_or_path: string }): Promise<unknown>;
  start(): void;
  halt(): void;
  dispatch(name: string, args: unknown[]): void;
};

declare const tabwrightContent: {
  initSync(options: { module: Uint8Array | WebAssembly.Module }): unknown;
  start(notify: (notice: string) => void): void;
  call(message: string, respond: (answer: string) => void): void;
};

declare var tabwrightLoaded: boolean;
