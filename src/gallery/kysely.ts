// The build bundles this file, as Kysely's 250 modules take longer to load than a gallery takes to open.
export { Kysely, PostgresDialect, SqliteDialect, sql } from 'kysely';
