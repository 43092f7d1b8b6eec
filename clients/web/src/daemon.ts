/** The daemon that serves the page. Its URL is relative, so the page also works under a proxy's prefix. */
import { Client } from "fracture-client";
import { fetchWithToken } from "./token";

export const daemon = new Client({ url: ".", retries: 3, fetch: fetchWithToken });
