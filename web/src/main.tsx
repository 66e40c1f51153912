import { render } from "preact";
import "./styles/index.css";
import { startDownloads } from "./state/downloads";
import { startRouter } from "./state/router";
import { startTheme } from "./state/theme";
import { App } from "./views/app";

startTheme();
startRouter();
startDownloads();
render(<App />, document.body.appendChild(document.createElement("div")));
