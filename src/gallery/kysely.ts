// The build bundles this file, as Kysely's 250 modules take longer to load than a gallery takes to open.
export { CompiledQuery, Kysely, PostgresDialect, SqliteDialect, sql } from 'kysely';
