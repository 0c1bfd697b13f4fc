// Arrow JS as a peer. `read FILE` prints the columns as JSON. `write FILE FRAMING` takes a JSON list
// of batches on standard input, each an object of columns.
const fs = require("node:fs");
const arrow = require("apache-arrow");

const [action, path, framing] = process.argv.slice(2);

function plain(key, value) {
    if (typeof value === "bigint") return Number(value);
    return value instanceof arrow.Vector ? [...value] : value;
}

if (action === "read") {
    const table = arrow.tableFromIPC(fs.readFileSync(path));
    const columns = table.schema.fields.map(({name}) => [name, table.getChild(name)]);
    process.stdout.write(JSON.stringify(Object.fromEntries(columns), (key, value) =>
        value instanceof Array ? value.map((item) => plain(key, item)) : plain(key, value)));
} else {
    const types = {
        id: new arrow.Int64(),
        fare: new arrow.Float64(),
        city: new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32()),
        tags: new arrow.List(new arrow.Field("item", new arrow.Utf8(), true)),
    };
    // A builder that is flushed again and again makes dictionary deltas.
    const builders = Object.entries(types).map(([name, type]) =>
        [name, arrow.makeBuilder({type, nullValues: [null]})]);
    const tables = JSON.parse(fs.readFileSync(0, "utf8")).map((batch) =>
        new arrow.Table(Object.fromEntries(builders.map(([name, builder]) => {
            for (const value of batch[name]) builder.append(name === "id" ? BigInt(value) : value);
            return [name, builder.toVector()];
        }))));
    fs.writeFileSync(path, arrow.tableToIPC(tables[0].concat(...tables.slice(1)), framing));
}
