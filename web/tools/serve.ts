import { serve } from "./server.ts";

const { address } = await serve(Number(process.env.PORT ?? 8080));
console.log(`Open ${address}`);
