"""Shell commands that pages offer to copy."""

from apps.dashboard.access import ProjectRequest, origin


def curl_line(request: ProjectRequest) -> str:
    address = f"{origin(request)}/api/v1/projects/{request.project.slug}/runs/"
    return (
        f'curl -H "Authorization: Bearer $TOKEN" {address} \\\n'
        "  -F file=@sysbench.log -F workload=oltp_read_only -F hardware=$(hostname) -F kernel=$(uname -r)"
    )
