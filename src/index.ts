export * from "./app/library.ts";
