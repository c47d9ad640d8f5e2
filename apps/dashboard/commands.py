"""Shell commands that pages offer to copy."""

from apps.dashboard.access import ProjectRequest, origin


def curl_line(request: ProjectRequest) -> str:
    return (
        f'curl -H "Authorization: Bearer $TOKEN" {origin(request)}/api/v1/projects/{request.project.slug}/runs/ \\\n'
        "  -F file=@sysbench.log -F workload=oltp_read_only -F hardware=$(hostname) -F kernel=$(uname -r)"
    )
