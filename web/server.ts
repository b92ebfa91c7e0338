import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Identity, Status } from './api.ts';

/** What every screen knows of the server. */
export interface Server {
  status: Status;
  identities: Identity[];
  /** Reads the gallery again, after a change. */
  reload(): void;
}

export const ServerContext = createContext<Server | undefined>(undefined);
export const useServer = (): Server => useContext(ServerContext) as Server;
